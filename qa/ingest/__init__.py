"""Calls arriving from outside, and how long what callers said is kept."""
