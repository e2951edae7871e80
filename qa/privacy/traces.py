"""Finding all that is kept of one caller."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q

from qa.agents.models import Agent
from qa.calls.callers import NUMBER_DIGITS, phone_number
from qa.calls.models import Call, SourceEvent
from qa.calls.searching import calls_from
from qa.calls.storing import find_call
from qa.gold.candidates import example_ids
from qa.gold.models import GoldCall, PlantedCase
from qa.ingest.models import Delivery
from qa.ingest.reading import interpret
from qa.privacy import deleting
from qa.privacy.deleting import CallId
from qa.reviews.models import Audit, Review
from qa.scenarios.models import Scenario
from qa.scenarios.models.scenario import ScenarioQuerySet
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError

SHORTEST_SOUGHT = 7
"""A shorter name or id would be found by chance in text that is about someone else."""
_GAP, _WIDEST_GAP = r"[\s().-]", 3
_NOT_AFTER_DIGITS = "".join(rf"(?<!\d{_GAP * width})" for width in range(_WIDEST_GAP + 1))


@dataclass(frozen=True)
class Traces:
    caller: str
    calls: list[int]
    ids: set[CallId]
    events: set[int]
    """Conflicts and waiting evidence, which the calls may not lead to."""
    deliveries: set[int]
    mention: re.Pattern[str]

    def counts(self) -> dict[str, int]:
        """What erasing would delete."""
        return {
            "calls": len(self.calls),
            "recordings": deleting.recordings_of(self.ids).count(),
            "raw_deliveries": len(self.deliveries),
            "conflicts_and_waiting_events": len(self.events),
            "reviews": Review.objects.filter(call__in=self.calls).count(),
            "audits": Audit.objects.filter(call__in=self.calls).count(),
            "gold_calls": GoldCall.objects.filter(call__in=self.calls).count(),
            "planted_copies": PlantedCase.objects.filter(source__in=self.calls).count(),
            "unapproved_scenarios": self.scenarios().filter(awaits_approval=True).count(),
            "judge_examples": self.judge_examples(),
        }

    def judge_examples(self) -> int:
        return sum(
            (agent_id, name) in self.ids
            for agent_id, examples in Agent.objects.values_list("pk", "judge_examples")
            for name in example_ids(examples)
        )

    def scenarios(self) -> ScenarioQuerySet:
        return Scenario.objects.filter(source_call__in=self.calls)


def find_traces(caller: str) -> Traces:
    """`caller` is a phone number, a caller as a source names them, or an id of one call."""
    caller = caller.strip()
    if not caller or len(caller) > MAX_NAME_LENGTH or not caller.isprintable():
        raise InputError("Give the caller's phone number, or the id of one call.")
    calls, ids = _under_id(caller)
    calls.update(calls_from(caller).values_list("pk", flat=True))

    number, spelt = phone_number(caller), _mention(caller, ())
    heard = _deliveries_from(number, spelt) if number else []
    unjoined = SourceEvent.objects.filter(Q(call=None) | Q(kind=SourceEvent.Kind.CONFLICT))
    events = [event for event in unjoined.iterator() if spelt.search(str(event.payload))]

    # A carrier may have named the caller of a call whose transcript does not, or never came.
    reports: list[Delivery | SourceEvent] = [*heard, *events]
    for agent_id, name in {(each.agent_id, name) for each in reports for name in each.call_ids}:
        if (call := find_call(Agent(pk=agent_id), [name])) is None:
            ids.add((agent_id, name))
        elif not call.caller:
            calls.add(call.pk)
    calls.update(Call.objects.filter(planted__source__in=calls).values_list("pk", flat=True))
    ids |= deleting.ids_of(calls)

    mention = _mention(caller, (name for _, name in ids))
    unread = Delivery.objects.exclude(status=Delivery.Status.READ).iterator(100)
    deliveries = {delivery.pk for delivery in heard}
    deliveries |= {*deleting.deliveries_of(ids).values_list("pk", flat=True)}
    deliveries |= {one.pk for one in unread if mention.search(_text_of(one))}
    events += deleting.waiting_evidence_of(ids)
    return Traces(caller, sorted(calls), ids, {event.pk for event in events}, deliveries, mention)


def _under_id(name: str) -> tuple[set[int], set[CallId]]:
    """The calls with this id or alias, and the id itself where only the transcript is missing."""
    calls, ids = set(), set()
    early = (deleting.recordings_of, deleting.deliveries_of, deleting.waiting_evidence_of)
    for agent in Agent.objects.only("pk"):
        if call := find_call(agent, [name]):
            calls.add(call.pk)
        elif any(kept_of([(agent.pk, name)]).exists() for kept_of in early):
            ids.add((agent.pk, name))
    return calls, ids


def _deliveries_from(number: str, spelt: re.Pattern[str]) -> list[Delivery]:
    """One that is still waiting is read here, unsaved, to learn the ids that its audio will use."""
    found = list(Delivery.objects.filter(caller=number).exclude(caller=""))
    for delivery in Delivery.objects.filter(status=Delivery.Status.WAITING).iterator(100):
        if spelt.search(_text_of(delivery)):
            interpret(delivery)
            if delivery.caller == number:
                found.append(delivery)
    return found


def _text_of(delivery: Delivery) -> str:
    try:
        return delivery.content().decode("latin-1")
    except InputError:  # Its file is missing, so it holds nobody.
        return ""


def _mention(caller: str, ids: Iterable[str]) -> re.Pattern[str]:
    """Matches the number however it is punctuated, and the ids as whole words."""
    number = phone_number(caller)
    names = {*ids} if number else {caller, *ids}
    sought = sorted(name for name in names if len(name) >= SHORTEST_SOUGHT)
    ways = [rf"(?<![\w-]){re.escape(name)}(?![\w-])" for name in sought]
    if number:
        # Digits before a whole number are its country code. Before a shorter one, they are the
        # area code of someone else.
        start = _NOT_AFTER_DIGITS if len(number) < NUMBER_DIGITS else ""
        ways.append(start + f"{_GAP}{{0,{_WIDEST_GAP}}}".join(number) + r"(?!\d)")
    return re.compile("|".join(ways) or "(?!)")
