"""The audit's page, and each unit's."""
