"""Sent inside the transaction, for the apps that build on scorecards."""

from django.dispatch import Signal

decided_calls_scored = Signal()
"""With `pks`: calls that people have decided something about, and that have a new scorecard."""
