"""The call list's `counted` filter, by which a figure opens exactly the calls that it counts."""

import re

import django_filters as filters
from django.core.validators import RegexValidator

from qa.calls.models import CallQuerySet
from qa.insights.conversion import BOOKED
from qa.insights.history import hides_audits
from qa.meaning.filters import MeaningFilter
from scoring.audio.figures import FIGURES
from scoring.coverage import REMEDIES
from scoring.scorecard import DIMENSIONS

_DIMENSION = "|".join(DIMENSIONS)
_FIGURES = {
    "calls": "the overview",
    "timed": "time to reply",
    **{f"voice\\.{name}\\.calls": figure.title.lower() for name, figure in FIGURES.items()},
    f"booking\\.{BOOKED}": "bookings made",
    f"({_DIMENSION})\\.calls": r"the mean of \1",
    f"({_DIMENSION})\\.docked": r"points lost in \1",
    r"dimension\.(\w{1,60})\.calls": r"the mean of \1",
    r"dimension\.(\w{1,60})\.docked": r"points lost in \1",
    **{f"gap\\.{gap}": f"checks left out. {remedy.cause}" for gap, remedy in REMEDIES.items()},
    r"cap_unchecked\.(\w{1,60})": r"unchecked for \1",
    r"pattern\.(\d{1,18})\.calls": r"pattern \1",
    r"pattern\.(\d{1,18})\.confirmed": r"pattern \1, confirmed",
    r"pattern\.(\d{1,18})\.lost_bookings": r"pattern \1, bookings lost",
}
"""The names that `counts` gives to a call's counts, and each in words."""


def figure_title(name: str) -> str:
    matches = ((re.fullmatch(pattern, name), title) for pattern, title in _FIGURES.items())
    return next((found.expand(title) for found, title in matches if found), name).replace("_", " ")


class CountedCallFilter(MeaningFilter):
    keeps_local_time = True

    counted = filters.CharFilter(
        label="Counted in",
        method="_counted",
        validators=[RegexValidator(f"^(?:{'|'.join(_FIGURES)})\\Z", "No figure has that name.")],
    )

    def _counted(self, calls: CallQuerySet, name: str, figure: str) -> CallQuerySet:
        if hides_audits(self.user):
            calls = calls.filter(counted__awaits_audit=False)
        if figure == "calls":
            return calls.filter(counted__isnull=False)
        kind, *rest = figure.split(".")
        if kind == "pattern":
            # One `filter`, so that both conditions speak of the same occurrence.
            wanted = {"confirmed": "is_confirmed", "lost_bookings": "lost_booking"}.get(rest[1])
            flag = {f"occurrences__{wanted}": True} if wanted else {}
            return calls.filter(occurrences__pattern=int(rest[0]), **flag)
        return calls.filter(counted__counts__has_key=figure)
