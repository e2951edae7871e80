from django.db import models

from qa.accounts.models import User
from qa.calls.models import Call
from qa.rows import Dated


class Contact(Dated):
    """Someone got in touch with a caller whom the agent had misled."""

    call = models.OneToOneField(Call, on_delete=models.CASCADE, related_name="contact")
    user = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    note = models.CharField(max_length=500, blank=True)
