"""What the terrain says of the map: verdicts on clusters, anomalies and the audit."""
