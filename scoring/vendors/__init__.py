"""Clients for the voice platforms' and carriers' own APIs."""
