"""Sent inside the transaction, for the apps that build on people's labels."""

from django.dispatch import Signal

audit_submitted = Signal()
"""With `audit`."""

review_undone = Signal()
"""With `review`."""
