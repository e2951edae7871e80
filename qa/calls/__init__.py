"""Calls, the events that they are built from, and their scorecards."""
