"""The call list's filters by meaning and by topic."""

from functools import cached_property
from typing import TYPE_CHECKING

import django_filters as filters
from django.contrib.postgres.fields import ArrayField
from django.core.validators import RegexValidator
from django.db.models import BigIntegerField, Func, IntegerField, Value
from django.db.models.functions import Cast

from qa.calls.filters import CallFilter, YesOrNoFilter
from qa.calls.models import CallQuerySet, Turn
from qa.meaning.index import Reach, reach_of
from qa.meaning.search import MOST_FOUND, nearest
from qa.meaning.topics import UNMET
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError

if TYPE_CHECKING:
    from scoring.meaning.passages import Match


class MeaningFilter(CallFilter):
    safe_while_blind = CallFilter.safe_while_blind | {"about", "like", "topic"}

    about = filters.CharFilter(
        label="Meaning",
        method="_applied_last",
        max_length=MAX_NAME_LENGTH,
        help_text="A sentence. Recent calls with one that is near it in meaning, nearest first.",
    )
    like = filters.CharFilter(
        label="Like",
        method="_applied_last",
        validators=[RegexValidator(r"(?a)^\d{1,18}:\d{1,4}\Z", "Give a call's key and a turn.")],
        help_text="The same for a turn: the number in its call's `page`, a colon and its own.",
    )
    topic = filters.CharFilter(
        "vectors__topic",
        label="Topic",
        validators=[RegexValidator(r"(?a)^\d{1,18}\Z", "No topic has that number.")],
        help_text="The number in a topic's link on the overview.",
    )
    unmet = YesOrNoFilter(label="Request unmet", method="_unmet")

    matches: dict[int, "Match"] = {}
    """Once `qs` has been read: the sentence that each call was found by."""
    problem = ""
    """Once `qs` has been read: why a search by meaning could not be made."""

    @property
    def is_by_meaning(self) -> bool:
        return "about" in self.chosen or "like" in self.chosen

    @property
    def ordering(self) -> str:
        return "rank" if self.is_by_meaning and "order" not in self.chosen else super().ordering

    @property
    def is_cut_short(self) -> bool:
        return len(self.matches) == MOST_FOUND

    @cached_property
    def reach(self) -> Reach:
        return reach_of([pk for agents in self.zones.values() for pk in agents])

    @cached_property
    def like_turn(self) -> Turn | None:
        call, _, number = self.chosen.get("like", "0:0").partition(":")
        calls = self.queryset.filter(pk=call, expired_at=None)
        return Turn.objects.filter(call__in=calls, number=number).first()

    def scope(self) -> CallQuerySet:
        calls = super().scope()
        if not self.is_by_meaning:
            return calls
        try:
            self.matches = self._nearest(calls)
        except InputError as error:
            self.problem = str(error)
        found = list(self.matches)
        ranked = Cast(Value(found), ArrayField(BigIntegerField()))
        rank = Func(ranked, "pk", function="array_position", output_field=IntegerField())
        return calls.filter(pk__in=found).annotate(rank=rank)

    def _nearest(self, calls: CallQuerySet) -> dict[int, "Match"]:
        from scoring.meaning.passages import subject_of

        if "about" in self.chosen:
            speaker, subject = subject_of(self.chosen["about"])
            return nearest(calls, subject, speaker)
        if not (turn := self.like_turn):
            raise InputError("That turn is not stored here. It may have expired or been erased.")
        return nearest(calls.exclude(pk=turn.call_id), turn.text, turn.speaker)

    def _unmet(self, calls: CallQuerySet, name: str, wanted: bool) -> CallQuerySet:
        return calls.filter(UNMET if wanted else ~UNMET)
