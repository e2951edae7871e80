"""Turning a call into a scenario that holds none of its caller's details."""
