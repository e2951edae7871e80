"""Sent inside the transaction, for the apps that build on calls."""

from django.dispatch import Signal

calls_scored = Signal()
"""With `agent_id` and `pks`: calls that have a new scorecard."""

decided_calls_scored = Signal()
"""With `pks`: calls that people have decided something about, and that have a new scorecard."""

secrets_removed = Signal()
"""With `call`: a stored call that has changed, and from which a card or id number was removed."""

words_withdrawn = Signal()
"""With `call` and `texts`: earlier wordings of its turns, which proved to hold such a number."""
