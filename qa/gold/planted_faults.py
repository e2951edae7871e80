"""Planting faults in the team's own clean calls, and confirming them into the challenge set."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import islice

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, Subquery
from django.utils import timezone

from calibration.planted_faults import PLANTABLE, Case, plant, plant_line
from calibration.splits import assign_split
from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.acceptance import required_criteria
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.agents.wordings import wording_of
from qa.calls.models import Call, CallQuerySet
from qa.calls.rows import load_call
from qa.calls.storing import store_calls
from qa.gold.labels import make_gold, save_labels
from qa.gold.models import Evidence, GoldCall, GoldLabel, PlantedCase, Revision
from qa.reviews.models import Review
from scoring import call as plain
from scoring.call import Speaker
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.rubric import Rubric

CASES_AT_ONCE = 55
LOOK_ALIKE_EVERY = 5
"""Together these give 44 faults: the 39 of the first decision, and a few to discard."""
SOURCES_AT_ONCE = 300
USES_OF_AN_EXAMPLE = 3
"""One line in 39 calls would not be 39 trials of the judge."""
MAX_LINE = 400

State = PlantedCase.State
Load = Callable[[Call], plain.Call]


def plantable_criteria(rubric: Rubric) -> list[str]:
    """Those that need no lines from a reviewer."""
    required = required_criteria(rubric)
    return [name for name in required if name in PLANTABLE or rubric.criteria[name].examples]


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
    load, cases = cache(load_call), list[PlantedCase]()
    for name in dict.fromkeys(criteria):
        sources, criterion = _unused_sources(agent, name), rubric.criteria[name]
        if name in PLANTABLE:
            cases += islice(_from_our_lines(rubric, name, sources, load), count)
            continue
        lines = _marked(criterion.examples, criterion.look_alikes) * USES_OF_AN_EXAMPLE
        lines = lines[agent.planted_cases.filter(criterion=name, from_examples=True).count() :]
        speaker = criterion.speaker or "agent"
        cases += _from_their_lines(rubric, name, sources, load, speaker, lines[:count])
    return Counter(case.criterion for case in _store(cases))


@transaction.atomic
def plant_lines(
    *,
    agent: Agent,
    criterion: str,
    speaker: Speaker,
    faults: Sequence[str],
    look_alikes: Sequence[str],
    user: User,
) -> int:
    """Put each of a reviewer's own lines into one clean call, and say how many found a place."""
    require_role(user, Role.REVIEWER)
    rubric, lines = agent.current_rubric().rubric, _marked(faults, look_alikes)
    if criterion not in required_criteria(rubric):
        raise InputError("Choose a cap criterion that needs the judge.")
    if not 0 < len(lines) <= CASES_AT_ONCE or any(len(line) > MAX_LINE for line, _ in lines):
        raise InputError(f"Give up to {CASES_AT_ONCE} lines, of at most {MAX_LINE} characters.")
    lock_agent(agent)
    sources = _unused_sources(agent, criterion)
    cases = _from_their_lines(rubric, criterion, sources, cache(load_call), speaker, lines)
    return len(_store(list(cases)))


def _unused_sources(agent: Agent, criterion: str) -> list[Call]:
    """The test split first, since only its copies count for every judge version."""
    used = PlantedCase.objects.filter(source=OuterRef("pk"), criterion=criterion)
    sources = clean_calls(agent).exclude(Exists(used)).order_by("-id")[:SOURCES_AT_ONCE]
    splits = {call: assign_split(caller=call.caller, call_id=call.external_id) for call in sources}
    return sorted(splits, key=lambda call: splits[call] != "test")


def _marked(faults: Sequence[str], look_alikes: Sequence[str]) -> list[tuple[str, bool]]:
    lines = dict.fromkeys(look_alikes, False) | dict.fromkeys(faults, True)
    return sorted(lines.items(), key=lambda pair: fingerprint(pair[0]))  # So the sorts are mixed.


def _from_our_lines(
    rubric: Rubric, criterion: str, sources: Sequence[Call], load: Load
) -> Iterator[PlantedCase]:
    made = 0
    for source in sources:
        is_fault = made % LOOK_ALIKE_EVERY != 1
        if case := plant(load(source), rubric, criterion, fault=is_fault):
            made += 1
            yield _row(source, criterion, is_fault, case)


def _from_their_lines(
    rubric: Rubric,
    name: str,
    sources: list[Call],
    load: Load,
    speaker: Speaker,
    lines: Sequence[tuple[str, bool]],
) -> Iterator[PlantedCase]:
    taught = {*rubric.criteria[name].examples, *rubric.criteria[name].look_alikes}
    for line, is_fault in lines:
        for source in sources:
            if case := plant_line(load(source), rubric, speaker, line):
                sources.remove(source)
                row = _row(source, name, is_fault, case)
                row.from_examples = line in taught
                yield row
                break


def _store(cases: list[PlantedCase]) -> list[PlantedCase]:
    if not cases:
        raise InputError(
            "No unused clean call has a place for these faults. Audit or review more calls: "
            "each one without a cap becomes a source."
        )
    return PlantedCase.objects.bulk_create(cases)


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
    Revision.advance(case.agent_id)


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
