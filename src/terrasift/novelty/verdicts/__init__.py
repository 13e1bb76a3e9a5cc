"""Each cluster's verdict: the rules, and the evidence that they weigh."""
