"""Puts what the heads hear and what the rules find together as one verdict."""

from scoring.call import Call
from scoring.fingerprint import fingerprint
from scoring.judges.base import Judge
from scoring.judges.lessons import Lessons
from scoring.judges.local import escalation, requests
from scoring.judges.local.claims import find_claims
from scoring.judges.local.dialogue import Dialogue
from scoring.judges.local.friction import caller_friction
from scoring.judges.local.misheard import misheard
from scoring.judges.local.model import sentence_model
from scoring.judges.local.own_criteria import taught_events
from scoring.judges.local.prices import invented_prices
from scoring.judges.local.read_backs import wrong_read_backs
from scoring.judges.local.repeats import agent_repeats
from scoring.judges.local.rules import missed_rules, spoken_steps
from scoring.judges.local.statements import invented_facts
from scoring.judges.local.writes import wrong_writes
from scoring.rubric import Rubric
from scoring.scorecard import Gap
from scoring.transcript import Sentence
from scoring.verdict import Event, Verdict

VERSION = 4
"""Raise it when the rules or the heads would give any call another verdict."""

# What the judge can clear a call of. It may find other faults, but cannot rule them out.
BY_RULES = ("wrong_write", "step_missed", "invented_price", "rule_missed", "loop", "misheard")
IN_ENGLISH = (
    *("repeated_question", "caller_repeats", "caller_corrects", "needless_confirmation"),
    "wrong_read_back",
)
BY_MODEL = ("false_confirmation", "frustration", "ignored_human_request", "missed_emergency")
_TAUGHT = {"cues", "advice_cues", "examples", "look_alikes", "speaker"}
_NEED_A_RESPONSE = ("ignored_human_request", "missed_emergency")


class LocalJudge(Judge):
    def __init__(self, lessons: Lessons | None = None) -> None:
        self._lessons = lessons

    def version(self, rubric: Rubric) -> str:
        facts = rubric.facts
        parts = (*rubric.criteria.values(), *facts.emergencies, *facts.services.values())
        taught = [part.model_dump(exclude_defaults=True, include=_TAUGHT) for part in parts]
        hashes = sorted(map(fingerprint, filter(None, taught)))
        hashes += [self._lessons.digest] if self._lessons else []
        return f"local@{fingerprint(VERSION, rubric.definitions, hashes)[:8]}"

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        dialogue = Dialogue(call, rubric, sentence_model(), self._lessons)
        judged = [name for name, criterion in rubric.criteria.items() if criterion.needs_judge]
        if not dialogue.agent:
            return Verdict(unchecked=tuple(judged))

        dialogue.read_ahead()
        heard = requests.heard_intents(dialogue)
        intents = requests.rank_intents(dialogue, heard)
        pleas = escalation.requests_for_a_person(dialogue)
        dangers = escalation.reported_dangers(dialogue)
        events = [
            *(_by_rules(dialogue, heard, intents, pleas, dangers) if dialogue.is_readable else ()),
            *escalation.ignored_requests(dialogue, pleas),
            *escalation.missed_emergencies(dialogue, dangers),
            *taught_events(dialogue, apart_from=_NEED_A_RESPONSE),
        ]
        parting = requests.parting(dialogue, events)
        if any(event.criterion == "task_failed" for event in events):
            parting = requests.Parting()  # A caller who is driven away has not chosen to go.
        events += [parting.turned_away] if parting.turned_away else []
        given_up = parting.declined or parting.left
        claims = find_claims(dialogue, intents, given_up=given_up)
        steps = tuple(spoken_steps(dialogue, intents, claims, refused=parting.refused))

        handoff = escalation.tried_handoff(dialogue)
        cleared = _can_clear(dialogue)
        if given_up or parting.stranded or requests.was_answered(dialogue, intents):
            cleared.add("task_failed")
        if not handoff and dialogue.records.complete:
            cleared |= {"needless_escalation", "handoff_incomplete"}
        elif pleas or dangers:
            cleared.add("needless_escalation")
        found = {event.criterion for event in events}
        gaps = {
            name: gap
            for name in judged
            if name not in found and (gap := _gap(name, cleared, dialogue))
        }
        stray = None if dangers else requests.stray_call(dialogue, intents)
        return Verdict(
            not_scorable=stray if dialogue.is_readable else "language",
            intents=tuple(intents),
            steps=steps,
            claims=tuple(claims),
            caller_declined=parting.declined,
            caller_left=parting.left,
            handoff_appropriate=handoff or bool(pleas or dangers),
            events=tuple(event for event in dict.fromkeys(events) if event.criterion in judged),
            unchecked=tuple(gaps),
            gaps=gaps,
        )


def _by_rules(
    dialogue: Dialogue,
    heard: dict[str, Sentence],
    intents: list[str],
    pleas: list[Sentence],
    dangers: list[escalation.Danger],
) -> list[Event]:
    friction = list(caller_friction(dialogue))
    corrected = {
        n for event in friction if event.criterion == "caller_corrects" for n in event.turns
    }
    return [
        *wrong_writes(dialogue, heard),
        *requests.dropped_requests(dialogue, heard, intents),
        *invented_prices(dialogue),
        *invented_facts(dialogue),
        *missed_rules(dialogue, emergency=bool(dangers), asked_for_person=bool(pleas)),
        *agent_repeats(dialogue),
        *friction,
        *misheard(dialogue),
        *wrong_read_backs(dialogue, corrected),
    ]


def _can_clear(dialogue: Dialogue) -> set[str]:
    criteria = dialogue.rubric.criteria
    built_in = {*BY_RULES, *IN_ENGLISH, *BY_MODEL}
    taught = {
        name
        for name, item in criteria.items()
        if name not in built_in and (item.examples or item.cues or name in dialogue.learnt)
    }
    return {*BY_RULES, *BY_MODEL, *taught, *(IN_ENGLISH if dialogue.is_english else ())}


def _gap(name: str, cleared: set[str], dialogue: Dialogue) -> Gap | None:
    if not dialogue.is_readable:
        return "language"
    by_model = (*BY_MODEL, "task_failed", *dialogue.learnt)
    needs_model = name in by_model or dialogue.rubric.criteria[name].examples
    if needs_model and not dialogue.model:
        return "no_model"
    if needs_model and not dialogue.read_all:
        return "unsure"
    return dialogue.gaps.get(name) if name in cleared else "needs_model_judge"
