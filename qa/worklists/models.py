"""Named lists of calls, and the rules that share calls out."""

from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse

from qa.accounts.models import User
from qa.agents.models import Agent

MAX_NAME_LENGTH = 60


class SavedViewQuerySet(models.QuerySet["SavedView"]):
    def listed_for(self, user: User) -> "SavedViewQuerySet":
        return self.filter(Q(owner=user) | Q(is_shared=True))

    def open_to(self, user: User) -> "SavedViewQuerySet":
        """A link, as in an alert, opens an unshared view too, but not for a client."""
        return self.listed_for(user) if user.agent_ids else self


class SavedView(models.Model):
    """The call list's query string under a name, so it takes whatever filters the list has."""

    name = models.CharField(max_length=MAX_NAME_LENGTH)
    query = models.TextField(blank=True)
    agent = models.ForeignKey(
        Agent,
        null=True,
        on_delete=models.CASCADE,
        related_name="+",
        help_text="The one that the query names. Empty: all, which hides it from limited users.",
    )
    owner = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+", db_index=False)
    is_shared = models.BooleanField(default=False)

    objects = SavedViewQuerySet.as_manager()

    class Meta:
        ordering = [Lower("name"), "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("worklists:open", args=[self.pk])


class ShareRule(models.Model):
    """Keeps some reviewers supplied with an agent's calls."""

    agent = models.ForeignKey(Agent, on_delete=models.CASCADE, related_name="+")
    view = models.ForeignKey(
        SavedView,
        null=True,
        on_delete=models.PROTECT,
        related_name="rules",
        help_text="Empty: the review queue, with its audits.",
    )
    reviewers = models.ManyToManyField(User, related_name="+")

    class Meta:
        ordering = [models.ExpressionWrapper(Q(view=None), models.BooleanField()).asc(), "id"]

    def __str__(self) -> str:
        return str(self.view or "The whole queue")
