"""Agents (one for each line of business), with their rubrics and judges."""
