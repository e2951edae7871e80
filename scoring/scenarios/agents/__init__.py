"""Agents under test: the files that name them, and the ways to reach them."""
