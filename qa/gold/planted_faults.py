"""Planting faults in the team's own clean calls, and confirming them into the challenge set."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.utils import timezone

from calibration.planted import PLANTABLE, Case, plant
from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.acceptance import required_criteria
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls.models import Call, CallQuerySet
from qa.calls.rows import load_calls
from qa.calls.storage import store_calls
from qa.gold.labels import make_gold, save_labels
from qa.gold.models import Evidence, GoldCall, GoldLabel, PlantedCase
from qa.gold.pairs import wording_of
from qa.reviews.models import Review
from scoring import call as plain
from scoring.errors import InputError
from scoring.rubric import Rubric

CASES_AT_ONCE = 55
LOOK_ALIKE_EVERY = 5
"""Together these give 44 faults: the 39 of the first decision, and a few to discard."""
SOURCES_AT_ONCE = 300

State = PlantedCase.State


def plantable_criteria(rubric: Rubric) -> list[str]:
    return [name for name in required_criteria(rubric) if name in PLANTABLE]


def clean_calls(agent: Agent) -> CallQuerySet:
    """Live calls in which a person found no cap, by audit, review or imported labels."""
    rubric = agent.current_rubric().rubric
    required, caps = required_criteria(rubric), list(rubric.cap_criteria)
    labels = GoldLabel.objects.standing()
    passed = (
        labels.of(agent)
        .filter(criterion__in=required, label=GoldLabel.Label.PASS)
        .values("call")
        .annotate(criteria=Count("criterion", distinct=True))
        .filter(criteria=len(required))
        .values("call")
    )
    reviewed = Review.objects.standing().filter(call__review_state=Call.ReviewState.REVIEWED)
    doubts = labels.filter(
        call=OuterRef("pk"), criterion__in=caps, label__in=("fail", *GoldLabel.UNSETTLED)
    )
    return (
        Call.objects.live()
        # A call that awaits an audit is left out: being offered here would say that it is clean.
        .filter(agent=agent, audits_due=0, pk__in=passed.union(reviewed.order_by().values("call")))
        .exclude(Q(decided_at__isnull=False, standing_caps__len__gt=0) | Exists(doubts))
        # Spam and wrong numbers are not scored, and a copy of one would not be either.
        .exclude(status=Call.Status.NOT_SCORABLE)
        .filter(expired_at=None)
    )


def case_counts(agent: Agent) -> Iterator[tuple[str, str, int]]:
    """By criterion and state. A confirmed case counts as its label now stands, if it still does."""
    labels = GoldLabel.objects.standing().filter(
        call=OuterRef("call"), criterion=OuterRef("criterion"), evidence=Evidence.CHALLENGE
    )
    cases = agent.planted_cases.annotate(label=Subquery(labels.values("label"))).order_by()
    groups = cases.values_list("criterion", "state", "label").annotate(Count("pk"))
    for criterion, state, label, count in groups:
        confirmed = {"fail": "faults", "pass": "look_alikes"}.get(label, State.DISCARDED)
        yield criterion, confirmed if state == State.CONFIRMED else state, count


@transaction.atomic
def plant_cases(
    *, agent: Agent, criteria: Collection[str], user: User, count: int = CASES_AT_ONCE
) -> Counter[str]:
    """Make up to `count` more cases for each criterion, and return how many each one got."""
    require_role(user, Role.REVIEWER)
    rubric = agent.current_rubric().rubric
    if not criteria or not set(criteria) <= set(plantable_criteria(rubric)):
        raise InputError(f"Choose from these criteria: {', '.join(plantable_criteria(rubric))}.")
    lock_agent(agent)
    clean = clean_calls(agent).order_by("-id")
    loaded: dict[int, plain.Call] = {}
    cases: list[PlantedCase] = []
    for criterion in dict.fromkeys(criteria):
        used = PlantedCase.objects.filter(source=OuterRef("pk"), criterion=criterion)
        sources = list(clean.exclude(Exists(used))[:SOURCES_AT_ONCE])
        new = [source for source in sources if source.pk not in loaded]
        loaded |= zip((source.pk for source in new), load_calls(new), strict=True)
        made = 0
        for source in sources:
            is_fault = made % LOOK_ALIKE_EVERY != 1
            if made < count and (
                case := plant(loaded[source.pk], rubric, criterion, fault=is_fault)
            ):
                cases.append(_row(source, criterion, is_fault, case))
                made += 1
    if not cases:
        raise InputError(
            "No unused clean call has a place for these faults. Audit or review more calls: "
            "each one without a cap becomes a source."
        )
    PlantedCase.objects.bulk_create(cases)
    return Counter(case.criterion for case in cases)


@transaction.atomic
def confirm_cases(*, agent: Agent, cases: Sequence[PlantedCase], user: User) -> None:
    """Add cases to the challenge set. Only now does the judge see them."""
    require_role(user, Role.REVIEWER)
    cases = _lock(agent, cases, State.WAITING)
    rubric = agent.current_rubric().rubric
    if any(case.criterion not in rubric.criteria for case in cases):
        raise InputError("The rubric no longer has this criterion. Discard the case.")
    copies = [plain.Call.model_validate(case.copy | {"id": _call_id(case)}) for case in cases]
    arrivals = store_calls(agent=agent, calls=copies, kind=Call.Kind.CHALLENGE, bulk=True)
    for case, arrival in zip(cases, arrivals, strict=True):
        if arrival.result != "created" and case.call_id != arrival.pk:
            raise InputError(f"Another call has the id {arrival.call_id}. Discard this case.")
        case.call_id = arrival.pk
    _inherit_splits(agent, cases)
    _decide(cases, State.CONFIRMED, user)
    calls = Call.objects.in_bulk([arrival.pk for arrival in arrivals])
    labels = [
        GoldLabel(
            call=calls[arrival.pk],
            criterion=case.criterion,
            evidence=Evidence.CHALLENGE,
            label=GoldLabel.Label.FAIL if case.is_fault else GoldLabel.Label.PASS,
            turns=case.turns if case.is_fault else [],
            wording=wording_of(rubric, case.criterion),
            origin=GoldLabel.Origin.PLANTED,
            author=user,
            constructed=True,
        )
        for case, arrival in zip(cases, arrivals, strict=True)
    ]
    save_labels(agent=agent, labels=labels)


@transaction.atomic
def discard_case(*, case: PlantedCase, user: User) -> None:
    require_role(user, Role.REVIEWER)
    _decide(_lock(case.agent, [case], State.WAITING), State.DISCARDED, user)


@transaction.atomic
def reopen_case(*, case: PlantedCase, user: User) -> None:
    """Undo one's own decision. A label that it gave is retracted, and stays in the history."""
    require_role(user, Role.REVIEWER)
    (case,) = _lock(case.agent, [case], State.CONFIRMED, State.DISCARDED)
    if case.decided_by_id != user.pk:
        raise InputError("Someone else decided this case. An admin can retract its label.")
    GoldLabel.objects.standing().filter(call=case.call_id, criterion=case.criterion).update(
        ended_at=timezone.now(), retracted_by=user, retraction="Its confirmation was undone."
    )
    _decide([case], State.WAITING, None)


def _row(source: Call, criterion: str, is_fault: bool, case: Case) -> PlantedCase:
    metadata = case.call.metadata | {"constructed": True, "planted_from": source.external_id}
    return PlantedCase(
        agent_id=source.agent_id,
        source=source,
        criterion=criterion,
        is_fault=is_fault,
        change=case.change,
        turns=list(case.turns),
        tool_calls=list(case.tool_calls),
        copy=case.call.model_copy(update={"metadata": metadata}).to_json(),
    )


def _call_id(case: PlantedCase) -> str:
    """It says nothing of what was planted, since a judge may be shown it."""
    return f"planted-{case.pk}"


def _lock(agent: Agent, cases: Sequence[PlantedCase], *states: str) -> list[PlantedCase]:
    lock_agent(agent)
    found = agent.planted_cases.filter(pk__in=[case.pk for case in cases], state__in=states)
    if len(current := list(found.select_related("source"))) != len(cases):
        raise InputError("Someone has just decided this case.")
    return current


def _inherit_splits(agent: Agent, cases: Sequence[PlantedCase]) -> None:
    make_gold(agent=agent, calls={case.source for case in cases})
    sources = GoldCall.objects.in_bulk([case.source_id for case in cases])
    GoldCall.objects.bulk_create(
        (
            GoldCall(
                call_id=case.call_id,
                agent=agent,
                split=sources[case.source_id].split,
                known_since=sources[case.source_id].known_since,
            )
            for case in cases
        ),
        ignore_conflicts=True,
    )


def _decide(cases: Sequence[PlantedCase], state: str, user: User | None) -> None:
    decided_at = timezone.now() if user else None
    for case in cases:
        case.state, case.decided_by, case.decided_at = state, user, decided_at
    PlantedCase.objects.bulk_update(cases, ["state", "call", "decided_by", "decided_at"])
