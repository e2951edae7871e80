"""Puts the local rules together as one verdict."""

from functools import cache
from pathlib import Path

from scoring.call import Call
from scoring.fingerprint import fingerprint
from scoring.judges.base import Verdict
from scoring.judges.local import escalation, requests
from scoring.judges.local.claims import find_claims
from scoring.judges.local.dialogue import Dialogue
from scoring.judges.local.friction import caller_friction
from scoring.judges.local.prices import invented_prices
from scoring.judges.local.repeats import agent_repeats
from scoring.judges.local.rules import missed_rules, spoken_steps
from scoring.judges.local.statements import invented_facts
from scoring.judges.local.writes import wrong_writes
from scoring.rubric import Rubric

# What the rules can clear a call of. They may find other faults, but cannot rule them out.
CHECKS = frozenset(
    {
        "wrong_write",
        "step_missed",
        "false_confirmation",
        "invented_price",
        "rule_missed",
        "repeated_question",
        "caller_repeats",
        "caller_corrects",
        "needless_confirmation",
        "frustration",
        "loop",
        "ignored_human_request",
        "missed_emergency",
    }
)


class LocalJudge:
    def version(self, rubric: Rubric) -> str:
        facts = rubric.facts
        cues = [(item.cues, item.advice_cues) for item in facts.emergencies]
        cues += [(item.cues, ()) for item in facts.services.values()]
        return f"local@{fingerprint(_rules(), rubric.definitions, cues)[:8]}"

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        dialogue = Dialogue(call, rubric)
        judged = [name for name, criterion in rubric.criteria.items() if criterion.needs_judge]
        if not (dialogue.agent and dialogue.is_english):
            return Verdict(unchecked=tuple(judged))

        heard = requests.heard_intents(dialogue)
        intents = requests.rank_intents(dialogue, heard)
        pleas = escalation.requests_for_a_person(dialogue)
        emergencies = escalation.reported_emergencies(dialogue)
        events = [
            *wrong_writes(dialogue, heard),
            *requests.dropped_requests(dialogue, heard, intents),
            *invented_prices(dialogue),
            *invented_facts(dialogue),
            *missed_rules(dialogue, emergency=bool(emergencies), asked_for_person=bool(pleas)),
            *agent_repeats(dialogue),
            *caller_friction(dialogue),
            *escalation.ignored_requests(dialogue, pleas),
            *escalation.missed_emergencies(dialogue, emergencies),
        ]
        parting = requests.parting(dialogue, events)
        events += [parting.turned_away] if parting.turned_away else []
        given_up = parting.declined or parting.left
        claims = find_claims(dialogue, intents, given_up=given_up)
        steps = tuple(spoken_steps(dialogue, intents, claims, refused=parting.refused))

        handoff = escalation.tried_handoff(dialogue)
        checked = CHECKS - dialogue.unchecked | {event.criterion for event in events}
        if given_up or parting.stranded:
            checked |= {"task_failed"}
        if not handoff and dialogue.records.complete:
            checked |= {"needless_escalation", "handoff_incomplete"}
        elif pleas or emergencies:
            checked |= {"needless_escalation"}
        return Verdict(
            not_scorable=None if emergencies else requests.stray_call(dialogue, intents),
            intents=tuple(intents),
            steps=steps,
            claims=tuple(claims),
            caller_declined=parting.declined,
            caller_left=parting.left,
            handoff_appropriate=handoff or bool(pleas or emergencies),
            events=tuple(event for event in events if event.criterion in judged),
            unchecked=tuple(name for name in judged if name not in checked),
        )


@cache
def _rules() -> str:
    """The rules are this judge's prompt, so any change to them makes a new version."""
    here = Path(__file__).parent
    sources = (*here.glob("*.py"), *(here.parents[1] / "speech").glob("*.py"))
    return fingerprint([path.read_text(encoding="utf-8") for path in sorted(sources)])
