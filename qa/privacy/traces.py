"""Finding all that is kept of one caller. It takes no lock."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Q

from qa.agents.models import Agent
from qa.calls.callers import STORED_NUMBER, country_of, phone_number
from qa.calls.models import Call, SourceEvent
from qa.calls.storing import find_call
from qa.gold.candidates import example_ids
from qa.gold.models import GoldCall, PlantedCase
from qa.ingest.models import Delivery
from qa.ingest.reading import interpret
from qa.privacy import deletion, waiting_uploads
from qa.privacy.deletion import CallId
from qa.privacy.mentions import Mention
from qa.reviews.models import Audit, Review
from qa.scenarios.models import Scenario
from qa.scenarios.models.scenario import ScenarioQuerySet
from scoring.call import MAX_NAME_LENGTH, RECORDING
from scoring.errors import InputError
from scoring.phones import dialled_digits, is_phone, same_number

Countries = dict[int, str | None]
"""By agent."""


@dataclass(frozen=True)
class Traces:
    caller: str
    calls: list[int]
    ids: set[CallId]
    events: set[int]
    """Conflicts and waiting evidence, which the calls may not lead to."""
    deliveries: set[int]
    mention: Mention

    def counts(self) -> dict[str, int]:
        """What erasing would delete."""
        return {
            "calls": len(self.calls),
            "recordings": deletion.recordings_of(self.ids).count()
            + waiting_uploads.count_named(self.mention),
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
        judges = Agent.objects.values_list("pk", "judge_examples", "judge_lesson_set__calls")
        return sum(
            (agent_id, name) in self.ids
            for agent_id, examples, learnt_from in judges
            for name in {*example_ids(examples), *(learnt_from or ())}
        )

    def scenarios(self) -> ScenarioQuerySet:
        return Scenario.objects.filter(source_call__in=self.calls)


def checked(caller: str) -> str:
    caller = caller.strip()
    if not caller or len(caller) > MAX_NAME_LENGTH or not caller.isprintable():
        raise InputError("Give the caller's phone number, or the id of one call.")
    return caller


def agents_countries() -> Countries:
    return {agent.pk: country_of(agent) for agent in Agent.objects.only("pk")}


def find_traces(caller: str) -> Traces:
    """`caller` is a phone number, a caller as a source names them, or an id of one call."""
    caller, countries = checked(caller), agents_countries()
    calls, ids = _under_id(caller)
    calls.update(calls_of(caller, countries))

    spelt = Mention(caller, set(countries.values()))
    # A recording has no caller, unless it is in the file's name.
    recorded = Call.objects.filter(caller="", details__metadata__source=RECORDING)
    names = recorded.values_list("pk", "details__metadata__file").iterator()
    calls.update(pk for pk, name in names if is_phone(caller) and spelt.is_in(str(name)))
    heard = _deliveries_from(caller, countries)
    unjoined = SourceEvent.objects.filter(Q(call=None) | Q(kind=SourceEvent.Kind.CONFLICT))
    events = [event for event in unjoined.iterator() if spelt.is_in(str(event.payload))]

    # A carrier may have named the caller of a call whose transcript does not, or never came.
    reports: list[Delivery | SourceEvent] = [*heard, *events]
    named = {(each.agent_id, name) for each in reports for name in each.call_ids}
    for agent_id, name in named - deletion.ids_of(calls):
        if (call := find_call(Agent(pk=agent_id), [name])) is None:
            ids.add((agent_id, name))
        elif not call.caller:
            calls.add(call.pk)
    return traces_of(caller, calls, ids, set(countries.values()), heard, events)


def traces_of(
    caller: str,
    calls: Collection[int],
    ids: Collection[CallId],
    countries: Collection[str | None] = (),
    deliveries: Collection[Delivery] = (),
    events: Collection[SourceEvent] = (),
) -> Traces:
    """These, and all that was made from them or names them."""
    planted = Call.objects.filter(planted__source__in=calls).values_list("pk", flat=True)
    calls = {*calls, *planted}
    ids = {*ids, *deletion.ids_of(calls)}
    mention = Mention(caller, countries, (name for _, name in ids))
    unread = Delivery.objects.exclude(status=Delivery.Status.READ).iterator(100)
    return Traces(
        caller,
        sorted(calls),
        ids,
        events={event.pk for event in (*events, *deletion.waiting_evidence_of(ids))},
        deliveries={
            *(delivery.pk for delivery in deliveries),
            *deletion.deliveries_of(ids).values_list("pk", flat=True),
            *(delivery.pk for delivery in unread if mention.is_in(_text_of(delivery))),
        },
        mention=mention,
    )


def calls_of(caller: str, countries: Countries) -> set[int]:
    """The calls from this whole number, or from a caller whom a source names so."""
    if not is_phone(caller):
        return set(Call.objects.filter(caller=caller).values_list("pk", flat=True))
    numbered = Call.objects.exclude(caller="").alias(number=STORED_NUMBER)
    alike = numbered.filter(number__in=_spellings(caller, countries))
    return {
        pk
        for pk, agent_id, other in alike.values_list("pk", "agent", "caller")
        if same_number(caller, other, countries.get(agent_id))
    }


def _spellings(caller: str, countries: Countries) -> set[str]:
    """What an index may hold for this number, and for some others."""
    ways = {way for country in countries.values() for way in dialled_digits(caller, country)}
    return {*ways, *(f"+{way}" for way in ways), *filter(None, map(phone_number, ways))}


def _under_id(name: str) -> tuple[set[int], set[CallId]]:
    """The calls with this id or alias, and the id itself where only the transcript is missing."""
    calls, ids = set(), set()
    early = (deletion.recordings_of, deletion.deliveries_of, deletion.waiting_evidence_of)
    for agent in Agent.objects.only("pk"):
        if call := find_call(agent, [name]):
            calls.add(call.pk)
        elif any(kept_of([(agent.pk, name)]).exists() for kept_of in early):
            ids.add((agent.pk, name))
    return calls, ids


def _deliveries_from(caller: str, countries: Countries) -> list[Delivery]:
    """One that is still waiting is read here, unsaved, to learn the ids that its audio will use."""
    if not is_phone(caller):
        return []
    spellings = _spellings(caller, countries)
    mentions = {pk: Mention(caller, [country]) for pk, country in countries.items()}
    # A row from release 0.1 has only the number's last digits, so the body decides.
    likely = (Q(caller__in=spellings) & ~Q(caller="")) | Q(status=Delivery.Status.WAITING)
    found = []
    for delivery in Delivery.objects.filter(likely).iterator(100):
        if (mention := mentions.get(delivery.agent_id)) and mention.is_in(_text_of(delivery)):
            if delivery.status == Delivery.Status.WAITING:
                interpret(delivery)
            if delivery.caller in spellings:
                delivery.body = b""  # Not saved. Thousands of bodies would fill the memory.
                found.append(delivery)
    return found


def _text_of(delivery: Delivery) -> str:
    try:
        return delivery.content().decode("latin-1")
    except InputError:  # Its file is missing, so it holds nobody.
        return ""
