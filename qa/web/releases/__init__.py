"""Gate runs and the history of baselines."""
