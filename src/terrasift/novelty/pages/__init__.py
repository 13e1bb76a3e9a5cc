"""The pages of clusters and anomalies."""
