"""Putting a prompt where the live agent reads it, and taking it back."""
