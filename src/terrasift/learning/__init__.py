"""Learning units from labels: one learner, one spatial validation and one calibration."""
