"""Candidates, the gate runs that judge them, and the history of baselines."""
