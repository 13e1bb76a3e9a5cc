"""Feature scaling, the clustering methods and the saved model."""
