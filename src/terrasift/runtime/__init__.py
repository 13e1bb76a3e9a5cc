"""What runs the stages: jobs, digests, the results folder, workers and the compiled cache."""
