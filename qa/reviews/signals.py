"""Sent inside the transaction, for the apps that build on people's labels."""

from django.dispatch import Signal

audit_submitted = Signal()
"""With `audit`."""

review_changed = Signal()
"""With `call`: one of its reviews has been replaced or undone."""
