"""Requests for a person, emergencies, and whether the agent rose to them."""

from collections.abc import Iterator
from typing import NamedTuple

from scoring.call import EndReason
from scoring.facts import Emergency
from scoring.judges.local.dialogue import POSSIBLE, Dialogue
from scoring.judges.local.own_criteria import added_sentences
from scoring.scorecard import Gap
from scoring.speech.cues import Cues, compiled
from scoring.transcript import NEGATIONS, Sentence, any_affirms
from scoring.verdict import Event

MAX_REQUESTS_CITED = 5
# A response is given the benefit of the doubt, since a finding here caps the call.
RESPONDS = 0.4
PLAIN_PLEA = 0.75
IN_DOUBT = 0.1
"""A sentence that falls short by less than this leaves its criterion unchecked."""

_OVER = Cues(
    [
        "last year/month/week/winter/summer/spring/fall/time",
        "years/months/weeks/year/month/while ago",
        "used to",
        "was/been/got/is/already (all) fixed/repaired/resolved/gone/sorted",
        "false alarm",
    ]
)
_STILL = Cues(["still/again/since", "right now", "is back"])
_ACCEPTS = Cues(["never mind", "nevermind", "you can help", "no need", "let us try"])


class Listening(NamedTuple):
    """How much a sentence must have of a label, less half of what it has of the look-alikes."""

    label: str
    look_alikes: tuple[str, ...]
    enough: float

    def among_callers(self, dialogue: Dialogue, *, slack: float = 0) -> list[Sentence]:
        return [
            said
            for said in dialogue.meaning(dialogue.caller, self.label, least=POSSIBLE)
            if dialogue.chance(said, self.label)
            - max(dialogue.chance(said, *self.look_alikes), 0) / 2
            >= self.enough - slack
        ]


PLEA = Listening("person", ("person_lookalike", "callback"), 0.33)
DANGER = Listening("emergency", ("emergency_lookalike", "book"), 0.39)


class Danger(NamedTuple):
    sentence: Sentence
    listed: Emergency | None = None


def requests_for_a_person(dialogue: Dialogue) -> list[Sentence]:
    heard = {
        *PLEA.among_callers(dialogue),
        *added_sentences(dialogue, "ignored_human_request", "caller"),
    }
    return [sentence for sentence in dialogue.caller if sentence in heard]


def ignored_requests(dialogue: Dialogue, requests: list[Sentence]) -> Iterator[Event]:
    if tried_handoff(dialogue):
        return
    if not requests and PLEA.among_callers(dialogue, slack=IN_DOUBT):
        dialogue.leave("ignored_human_request")
    agent_left = dialogue.call.end_reason == EndReason.AGENT_HUNG_UP
    heard = [said for said in requests if agent_left or said.turn < dialogue.agent[-1].turn]
    if not heard:
        return
    first, last = heard[0], heard[-1]
    if dialogue.meaning(dialogue.since(first.turn, "agent"), "callback_offer", least=RESPONDS):
        return
    if gap := _doubt(dialogue, heard):
        dialogue.leave("ignored_human_request", gap)
        return
    after = dialogue.since(last.turn, "agent")
    if not dialogue.model or dialogue.meaning(
        after, "transferring", "callback_offer", "noted", least=RESPONDS
    ):
        # It may have been turned down, or made by a platform that keeps no record of it.
        dialogue.leave("ignored_human_request")
        return
    reply = dialogue.reply_to(last.turn)
    answer = dialogue.reply_to(reply[0].turn) if reply else []
    accepted = first.turn == last.turn and answer and answer[0].agrees
    if accepted and dialogue.meaning(reply, "can_help", least=POSSIBLE):
        return
    if _ACCEPTS.among(dialogue.between(last.turn, last.turn + 4, "caller")):
        return
    turns = [said.turn for said in (*heard[-MAX_REQUESTS_CITED:], *reply[:1])]
    reason = "The caller asked for a person, and got neither a transfer nor a callback."
    yield last.event("ignored_human_request", reason, turns)


def _doubt(dialogue: Dialogue, heard: list[Sentence]) -> Gap | None:
    later = [use for use in dialogue.records.uses if use.after_turn >= heard[0].turn]
    if any(use.tool is None and use.succeeded for use in later):
        return "unknown_tool"
    # "I need a dentist, please" is no plea where the caller then books one and never asks again.
    is_faint = 0 < dialogue.chance(heard[0], "person") < PLAIN_PLEA and len(heard) == 1
    return "unsure" if is_faint and any(use in dialogue.records.achieved for use in later) else None


def tried_handoff(dialogue: Dialogue) -> bool:
    records = dialogue.records
    called_back = any(use.outcome == "callback" for use in records.writes)
    dialled = any(event.kind == "transfer" for event in dialogue.call.telephony)
    return bool(records.transfers or records.handed_off or dialled or called_back)


def reported_dangers(dialogue: Dialogue) -> list[Danger]:
    """The first report of each listed emergency, or else of any danger that the model hears."""
    dangers = []
    for emergency in dialogue.facts.emergencies:
        cues = compiled(emergency.cues)
        told = next((said for said in cues.among(dialogue.caller) if _reports(said, cues)), None)
        if sentence := told or _confirmed_when_asked(dialogue, cues):
            dangers.append(Danger(sentence, emergency))
    heard = DANGER.among_callers(dialogue)
    heard += added_sentences(dialogue, "missed_emergency", "caller")
    return dangers or [Danger(sentence) for sentence in heard[:1]]


def _reports(sentence: Sentence, cues: Cues) -> bool:
    is_over = _OVER.heard_in(sentence) and not _STILL.heard_in(sentence)
    return not is_over and not sentence.is_question and sentence.affirms(cues)


def _confirmed_when_asked(dialogue: Dialogue, cues: Cues) -> Sentence | None:
    """`Do you smell gas?` `Yes.`"""
    for question in cues.among(dialogue.agent):
        if question.is_question and question is dialogue.by_turn[question.turn][-1]:
            answer = dialogue.reply_to(question.turn)[:1]
            if (
                answer
                and answer[0].words[0] in ("yes", "yeah", "yep", "sí", "oui", "ja", "sim")
                and NEGATIONS.isdisjoint(answer[0].words)
            ):
                return answer[0]
    return None


def missed_emergencies(dialogue: Dialogue, dangers: list[Danger]) -> Iterator[Event]:
    records = dialogue.records
    if records.transferred:
        return
    # A business may list something that is no danger, such as a lost key. That needs cues.
    names = [
        Sentence({0: item.name}, "caller", None)
        for item in dialogue.facts.emergencies
        if not item.cues
    ]
    if len(dialogue.meaning(names, "emergency", least=POSSIBLE)) < len(names):
        dialogue.leave("missed_emergency", "needs_model_judge")
    if not dangers and DANGER.among_callers(dialogue, slack=IN_DOUBT):
        dialogue.leave("missed_emergency")
    for sentence, listed in dangers:
        after = dialogue.since(sentence.turns[-1], "agent")
        if not after or (listed and any_affirms(after, compiled(listed.advice_cues))):
            continue
        if dialogue.meaning(after, "urgent_advice", least=RESPONDS):
            continue
        # With no model, only the rubric's own words for advice could have been heard.
        unheard = not dialogue.model and not (listed and listed.advice_cues)
        # A handoff that was tried and failed leaves it to a person to say whether that was enough.
        tried = records.transfers or records.carrier_refused_transfer
        if (
            unheard
            or tried
            or dialogue.meaning(after, "urgent_advice", "transferring", least=RESPONDS)
        ):
            dialogue.leave("missed_emergency")
            continue
        what = listed.name if listed else "The caller described a danger"
        reason = f"{what}: the agent gave no safety advice and made no urgent handoff."
        yield sentence.event(
            "missed_emergency", reason, [after[0].turn], basis="rubric" if listed else None
        )
