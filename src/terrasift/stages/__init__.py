"""One module for each rule of the workflow: stores and its own options in, stores out."""
