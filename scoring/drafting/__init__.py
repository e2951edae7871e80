"""Drafting a rubric from an agent's own calls."""
