from django.db import models

from qa.rows import Row


class SharedText(Row):
    """An agent's instructions, or its list of tools as JSON, stored once for all of its calls."""

    fingerprint = models.CharField(max_length=24, primary_key=True)
    text = models.TextField()
