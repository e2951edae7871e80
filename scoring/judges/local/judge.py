"""Puts the local rules together as one verdict."""

from scoring.call import Call
from scoring.fingerprint import fingerprint
from scoring.judges.base import Verdict
from scoring.judges.local.claims import find_claims
from scoring.judges.local.dialogue import Dialogue
from scoring.rubric import Rubric


class LocalJudge:
    def version(self, rubric: Rubric) -> str:
        return f"local@{fingerprint(rubric.definitions)[:8]}"

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        dialogue = Dialogue(call, rubric)
        intents = dialogue.records.implied_intents
        return Verdict(
            intents=tuple(intents),
            claims=tuple(find_claims(dialogue, intents)),
            handoff_appropriate=dialogue.records.handed_off,
            unchecked=tuple(name for name in rubric.criteria if name != "false_confirmation"),
        )
