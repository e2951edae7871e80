"""Sentences as vectors: how near they are in meaning, and the topics that they fall into."""
