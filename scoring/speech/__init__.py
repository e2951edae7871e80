"""Reads English as people speak it and as speech recognition writes it down."""
