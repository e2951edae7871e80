"""Recordings: who spoke when, what was said, and how the conversation sounded."""
