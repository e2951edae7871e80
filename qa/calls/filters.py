"""The filters of the call list and of the API. docs/reference.md lists them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import cached_property
from operator import attrgetter
from typing import Any
from zoneinfo import ZoneInfo

import django_filters as filters
from django import forms
from django.db.models import Exists, OuterRef, Q
from django.utils.dateparse import parse_datetime
from django_filters.fields import IsoDateTimeField

from qa.accounts.models import User
from qa.agents.models import Agent, RubricVersion, current_rubrics
from qa.calls.fields import MOST_FIELDS, asked_values
from qa.calls.models import Call, CallQuerySet, SourceEvent
from qa.calls.search import search, with_field
from scoring.call import MAX_NAME_LENGTH
from scoring.rubric import Rubric
from scoring.scorecard import BANDS

ORDERS = {
    "newest": "-occurred_at",
    "oldest": "occurred_at",
    "lowest": "score",
    "highest": "-score",
    "standing_lowest": "standing_score",
    "standing_highest": "-standing_score",
}
REVIEW_STATES = {
    "queued": Q(severity__isnull=False),
    "flagged": Q(flagged_at__isnull=False),
    "reviewed": Q(review_state=Call.ReviewState.REVIEWED),
    "unreviewed": ~Q(review_state=Call.ReviewState.REVIEWED),
    "awaiting_audit": Q(audits_due__gt=0),
    "audited": Q(drawn_for_audit=True, audits_due=0),
}


class _MomentField(IsoDateTimeField):  # type: ignore[misc]
    """A date or time that names no zone stays naive, for `CallFilter` to place."""

    time_of_day = time.min

    def to_python(self, value: Any) -> Any:
        with suppress(TypeError, ValueError):
            return datetime.combine(date.fromisoformat(value), self.time_of_day)
        moment = super().to_python(value)
        return moment and (parse_datetime(value.strip()) or moment.replace(tzinfo=None))


class _LastMomentField(_MomentField):
    """A date alone means the whole of that day."""

    time_of_day = time.max.replace(fold=1)


class _SinceFilter(filters.IsoDateTimeFilter):  # type: ignore[misc]
    field_class = _MomentField


class _UntilFilter(filters.IsoDateTimeFilter):  # type: ignore[misc]
    field_class = _LastMomentField


def _in_some_rubric(kind: str, listed: Callable[[Rubric], Iterable[str]]) -> Callable[[Any], None]:
    """A validator. Older rubrics count too, since the calls that they scored keep their names."""

    def validate(value: str | list[str]) -> None:
        unknown = {value} if isinstance(value, str) else set(value)
        for version in RubricVersion.objects.order_by("-pk").iterator(20):
            if not (unknown := unknown.difference(listed(version.rubric))):
                return
        # The API fills the message in, so a % in the name cannot be part of it.
        raise forms.ValidationError(
            f"No rubric has the {kind} %(name)r.", params={"name": min(unknown)}
        )

    return validate


def _are_fields(asked: list[str]) -> None:
    if len(asked) > MOST_FIELDS:
        raise forms.ValidationError(f"Give at most {MOST_FIELDS}.")
    if not all(text.find(":") > 0 for text in asked):
        raise forms.ValidationError("Write a name, a colon and a value, as in clinic:Northside.")


class _NamesField(forms.MultipleChoiceField):
    """Any names at all: an old scorecard may hold a criterion that no rubric has any more."""

    def valid_value(self, value: str) -> bool:
        return value.isprintable()

    def to_python(self, value: Any) -> list[str]:
        return [name for name in super().to_python(value) or () if name]


class _TextsField(_NamesField):
    def valid_value(self, value: str) -> bool:
        return "\0" not in value


class _FieldsFilter(filters.Filter):  # type: ignore[misc]
    field_class = _TextsField


class _KnownNamesField(_NamesField):
    valid_value = forms.MultipleChoiceField.valid_value


class AnyOfFilter(filters.Filter):  # type: ignore[misc]
    def __init__(self, *choices: str, lookup_expr: str = "in", **options: Any) -> None:
        super().__init__(lookup_expr=lookup_expr, choices=_choices(*choices), **options)
        self.field_class = _KnownNamesField if choices else _NamesField


def _choices(*names: str) -> list[tuple[str, str]]:
    return [(name, name) for name in names]


class YesOrNoFilter(filters.TypedChoiceFilter):  # type: ignore[misc]
    """Unlike the library's own, it refuses what is neither."""

    def __init__(self, **options: Any) -> None:
        super().__init__(choices=_choices("true", "false"), coerce="true".__eq__, **options)


_CAP = {"method": "_cap", "help_text": "any, none or a criterion."}
_DIMENSION = {
    "method": "_dimension",
    "validators": [_in_some_rubric("dimension", attrgetter("dimensions"))],
}


class CallFilter(filters.FilterSet):  # type: ignore[misc]
    """`qs` is ordered and carries `is_blind`. It holds a blind call only if that tells nothing."""

    safe_while_blind = frozenset(
        {"q", "field", "agent", "version", "since", "until", "kind", "conflict"}
    )
    """Every other filter, and any that is added later, is taken to tell of the verdict."""
    keeps_local_time = False
    """Whether a time that names no zone is on each agent's own clock, or else in UTC."""

    q = filters.CharFilter(
        label="Search",
        method="_search",
        max_length=MAX_NAME_LENGTH,
        help_text="Words that were said or are in a field, an id or alias, or a caller's number.",
    )
    field = _FieldsFilter(
        label="Field",
        method="_field",
        validators=[_are_fields],
        help_text="`name:value` of a variable, of metadata, or of `language`, `direction` or "
        "`end_reason`. Repeat it for other values or names. `name:` means that it is not set.",
    )
    agent = filters.ModelChoiceFilter(
        label="Agent", queryset=Agent.objects.all(), to_field_name="slug"
    )
    version = filters.CharFilter("agent_version", label="Agent version")
    since = _SinceFilter("occurred_at__gte", label="From", method="_moment")
    until = _UntilFilter("occurred_at__lt", label="Until", method="_moment")
    kind = filters.ChoiceFilter(
        label="Kind",
        choices=_choices(*Call.Kind.values, "all"),
        method="_applied_last",
        help_text="Live calls, unless this says otherwise.",
    )
    conflict = YesOrNoFilter(label="Conflict", method="_conflict")

    standing_band = AnyOfFilter(*BANDS, label="Band", method="_among")
    standing_status = AnyOfFilter(
        *Call.Status.values,
        label="Status",
        method="_standing_status",
        help_text="A call that people have given a score is `scored`.",
    )
    standing_criterion = AnyOfFilter(
        field_name="standing_criteria", label="Finding", method="_criterion"
    )
    standing_cap = filters.CharFilter("standing_caps", label="Cap", **_CAP)
    standing_dimension = filters.CharFilter(
        "standing_criteria", label="Lost points in", **_DIMENSION
    )
    standing_score_from = filters.NumberFilter("standing_score", "gte", label="Score from")
    standing_score_below = filters.NumberFilter("standing_score", "lt", label="Score below")
    standing_partly_checked = YesOrNoFilter(label="Partly checked", method="_standing_partly")

    band = AnyOfFilter(*BANDS, label="Machine's band")
    status = AnyOfFilter(*Call.Status.values, label="Machine's status")
    criterion = AnyOfFilter(field_name="criteria", label="Machine's finding", method="_criterion")
    cap = filters.CharFilter("caps", label="Machine's cap", **_CAP)
    dimension = filters.CharFilter("criteria", label="Machine took points in", **_DIMENSION)
    score_from = filters.NumberFilter("score", "gte", label="Machine's score from")
    score_below = filters.NumberFilter("score", "lt", label="Machine's score below")
    partly_checked = YesOrNoFilter(label="Partly checked by the machine")

    outcome = AnyOfFilter(
        label="Outcome", validators=[_in_some_rubric("outcome", attrgetter("outcome_names"))]
    )
    intent = filters.CharFilter(label="Intent")
    confirmed = AnyOfFilter(
        field_name="confirmed_criteria", method="_criterion", label="Confirmed in review"
    )
    rejected = AnyOfFilter(
        field_name="rejected_criteria", method="_criterion", label="Rejected in review"
    )
    review = filters.ChoiceFilter(
        label="Review", choices=_choices(*REVIEW_STATES), method="_review"
    )
    order = filters.ChoiceFilter(
        label="Order",
        choices=_choices(*ORDERS),
        method="_applied_last",
        help_text="An order by score leaves out calls that have none.",
    )

    class Meta:
        model = Call
        fields: list[str] = []

    def __init__(self, data: Any = None, *arguments: Any, **options: Any) -> None:
        if data is not None:
            # The library copies every filter and builds a field for it, which outlasts the query.
            given = (name for name in self.base_filters if name in data)
            self.base_filters: dict[str, Any] = {name: self.base_filters[name] for name in given}
        super().__init__(data, *arguments, **options)

    @property
    def user(self) -> User:
        user: User = self.request.user
        return user

    @cached_property
    def chosen(self) -> dict[str, Any]:
        """The valid filters that have a value."""
        self.is_valid()
        values = getattr(self.form, "cleaned_data", {})
        return {name: value for name, value in values.items() if value not in (None, "", [])}

    @property
    def ordering(self) -> str:
        return ORDERS[self.chosen.get("order", "newest")]

    @property
    def is_by_score(self) -> bool:
        return self.ordering.endswith("score")

    @property
    def tells_verdict(self) -> bool:
        telling = self.chosen.keys() - self.safe_while_blind - {"order"}
        if self.chosen.get("review") == "awaiting_audit":
            telling.remove("review")
        return bool(telling) or self.is_by_score

    @cached_property
    def rubrics(self) -> dict[int, Rubric]:
        return current_rubrics()

    @cached_property
    def zones(self) -> dict[str, list[int]]:
        """The keys of the agents that are listed, by their time zone."""
        zones, chosen = defaultdict(list), self.chosen.get("agent")
        for pk, rubric in self.rubrics.items():
            if not chosen or pk == chosen.pk:
                zones[rubric.facts.time_zone].append(pk)
        return dict(zones)

    @cached_property
    def qs(self) -> CallQuerySet:
        """A filter that cannot be read matches nothing: ignoring it would mislead."""
        calls = self._in_scope
        for name in sorted(self.chosen.keys() - self.safe_while_blind):
            calls = self.filters[name].filter(calls, self.chosen[name])
        if self.is_by_score:
            calls = calls.filter(**{f"{self.ordering.lstrip('-')}__isnull": False})
        if self.tells_verdict:
            calls = calls.open_to(self.user)
        tie_break = "-pk" if self.ordering.startswith("-") else "pk"
        return calls.with_blindness(self.user).order_by(self.ordering, tie_break)

    def withheld(self) -> CallQuerySet:
        """The blind calls left out. They are the same whichever verdict was asked for."""
        return self._in_scope.blind_to(self.user) if self.tells_verdict else Call.objects.none()

    @cached_property
    def _in_scope(self) -> CallQuerySet:
        return self.scope()

    def scope(self) -> CallQuerySet:
        """The calls that pass the filters which tell nothing of a verdict."""
        calls: CallQuerySet = self.queryset.none() if self.errors else self.queryset.all()
        if (kind := self.chosen.get("kind", Call.Kind.LIVE)) != "all":
            calls = calls.filter(kind=kind)
        for name in sorted(self.chosen.keys() & self.safe_while_blind):
            calls = self.filters[name].filter(calls, self.chosen[name])
        return calls

    def _applied_last(self, calls: CallQuerySet, name: str, value: str) -> CallQuerySet:
        """For the filters that have a default, and so act even when they are not given."""
        return calls

    def _search(self, calls: CallQuerySet, name: str, text: str) -> CallQuerySet:
        return search(calls, text)

    def _field(self, calls: CallQuerySet, name: str, value: list[str]) -> CallQuerySet:
        for field, values in asked_values(value).items():
            calls = with_field(calls, field, values)
        return calls

    def _moment(self, calls: CallQuerySet, lookup: str, moment: datetime) -> CallQuerySet:
        if moment.tzinfo or not self.keeps_local_time:
            return calls.filter(**{lookup: moment.replace(tzinfo=moment.tzinfo or UTC)})
        within = Q(pk__in=[])
        for zone, agents in self.zones.items():
            bound = Q(**{lookup: moment.replace(tzinfo=ZoneInfo(zone))})
            within |= bound if len(self.zones) == 1 else bound & Q(agent__in=agents)
        return calls.filter(within)

    def _conflict(self, calls: CallQuerySet, name: str, wanted: bool) -> CallQuerySet:
        found = Exists(SourceEvent.objects.filter(call=OuterRef("pk"), kind="conflict"))
        return calls.filter(found if wanted else ~found)

    def _criterion(self, calls: CallQuerySet, column: str, criteria: list[str]) -> CallQuerySet:
        return calls.filter(_has_any(column, criteria))

    def _among(self, calls: CallQuerySet, column: str, names: list[str]) -> CallQuerySet:
        return calls.filter(_indexed(column, lambda name: Q(**{f"{name}__in": names})))

    def _standing_status(self, calls: CallQuerySet, name: str, states: list[str]) -> CallQuerySet:
        found = Q(status__in=set(states) - {Call.Status.SCORED}, standing_score=None)
        if Call.Status.SCORED in states:
            found |= Q(standing_score__isnull=False)
        return calls.filter(found)

    def _standing_partly(self, calls: CallQuerySet, name: str, wanted: bool) -> CallQuerySet:
        undecided = Q(decided_at=None, partly_checked=wanted)
        return calls.filter(undecided | Q(standing__partly_checked=wanted))

    def _cap(self, calls: CallQuerySet, column: str, cap: str) -> CallQuerySet:
        if cap == "none":
            score = column.replace("caps", "score")
            return calls.filter(**{column: [], f"{score}__isnull": False})
        if cap == "any":
            return calls.filter(_indexed(column, lambda name: ~Q(**{name: []})))
        return calls.filter(_has_any(column, [cap]))

    def _dimension(self, calls: CallQuerySet, column: str, dimension: str) -> CallQuerySet:
        lost = Q(pk__in=[])
        for agent_id, rubric in self.rubrics.items():
            criteria = [
                name
                for name, criterion in rubric.criteria.items()
                if criterion.dimension == dimension and criterion.points
            ]
            lost |= Q(agent=agent_id) & _has_any(column, criteria)
        return calls.filter(lost)

    def _review(self, calls: CallQuerySet, name: str, state: str) -> CallQuerySet:
        return calls.filter(REVIEW_STATES[state])


def _has_any(column: str, names: list[str]) -> Q:
    # The second half adds nothing, but is how PostgreSQL knows that the partial index serves.
    return _indexed(column, lambda name: Q(**{f"{name}__overlap": names}) & ~Q(**{name: []}))


def _indexed(column: str, condition: Callable[[str], Q]) -> Q:
    """A standing column differs from the machine's only on decided calls, so shares its index."""
    machines = column.removeprefix("standing_")
    if machines == column:
        return condition(column)
    return condition(column) & (condition(machines) | Q(decided_at__isnull=False))
