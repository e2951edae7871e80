from django.db import models


class SharedText(models.Model):
    """An agent's instructions, or its list of tools as JSON, stored once for all of its calls."""

    fingerprint = models.CharField(max_length=24, primary_key=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.fingerprint
