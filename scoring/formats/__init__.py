"""Readers that turn each source into the call format."""
