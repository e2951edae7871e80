"""What the caller wanted, as far as their words and the records tell."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from scoring.checks.records import ToolUse
from scoring.checks.writes import standing_writes
from scoring.judges.local.details import phone_numbers
from scoring.judges.local.dialogue import Dialogue
from scoring.speech.cues import compiled
from scoring.transcript import Sentence
from scoring.values import Json, leaves, objects, text_at

SHORTEST_GOAL = 5
"""Words. Fewer are a greeting."""
_FULL_NAME = ("name", "full_name", "customer_name", "customerName")
_FIRST_NAME = ("first_name", "firstName")
_LAST_NAME = ("last_name", "lastName")


@dataclass
class Wishes:
    dialogue: Dialogue
    intent: str | None
    write: ToolUse | None
    """The write at the heart of the call, whether it was right or not."""

    @cached_property
    def written(self) -> dict[str, Any]:
        if self.write is None:
            return {}
        ignored = ("", *self.dialogue.rubric.fields.incidental, "summary", "reason")
        return {key: value for key, value in self.write.arguments.items() if key not in ignored}

    def built_in(self, name: str) -> str | None:
        """The world's own operation that does what this tool does, if it has one."""
        return None

    @property
    def written_operation(self) -> str | None:
        return (self.built_in(self.write.name) or self.write.name) if self.write else None

    @property
    def wanted(self) -> tuple[str, ...]:
        """The rubric's operations that would meet the caller's intent."""
        intents = self.dialogue.rubric.intents
        return intents[self.intent].operations if self.intent in intents else ()

    @cached_property
    def operation(self) -> str | None:
        """The write that the caller's intent calls for."""
        is_wanted = self.write and (not self.wanted or self.write.operation in self.wanted)
        return self.written_operation if is_wanted else None

    @cached_property
    def right(self) -> dict[str, Any]:
        """The fields that the write should have had. One that cannot be told is left out."""
        return {}

    @cached_property
    def phone(self) -> str | None:
        turns = dict.fromkeys(sentence.turn for sentence in self.dialogue.caller)
        dictated = [number for t in turns for number in phone_numbers(self.dialogue.by_turn[t])]
        written = str(self.written.get("phone", ""))
        if dictated and not "".join(filter(str.isdigit, written)).endswith(dictated[-1]):
            return dictated[-1]
        return written or self.dialogue.call.caller

    def goal(self) -> str:
        """The turn in which the caller says what they rang about."""
        rubric, caller = self.dialogue.rubric, self.dialogue.caller
        cues = rubric.intents[self.intent].cues if self.intent in rubric.intents else ()
        asking: list[Sentence] = list(compiled(cues).among(caller))
        full = [said for said in caller if len(said.words) >= SHORTEST_GOAL]
        turns = sorted({found[0].turn for found in (asking, full or caller) if found})
        return " ".join(self.dialogue.call.turns[turn - 1].text.strip() for turn in turns)

    def facts(self) -> dict[str, str]:
        rubric, records = self.dialogue.rubric, self.dialogue.records
        finding = (use for use in records.uses if use.finds == "customer")
        about = [value for use in finding for value in (use.arguments, use.result)]
        streets = (text_at(item, rubric.fields.address) for v in about for item in objects(v))
        facts = {
            "name": next(filter(None, (person_in({"": value}) for value in about)), None),
            "phone": self.phone,
            "address": next(filter(None, streets), None),
        }
        known = {name: value for name, value in facts.items() if value}
        return known | self._more_facts(known)

    def _more_facts(self, known: dict[str, str]) -> dict[str, str]:
        """What the agent looked up by is what the caller gave."""
        records = self.dialogue.records
        asked = [use.arguments for use in records.uses if use.meaning == "lookup"]
        return {
            key.replace("_", " "): str(value)
            for key, value in leaves(asked)
            if key and key not in known and records.was_given(str(value))
        }


def main_write(dialogue: Dialogue, cited: tuple[int, ...]) -> ToolUse | None:
    records = dialogue.records
    standing = [use for use in standing_writes(records) if use.outcome]
    for uses in ([use for use in records.writes if use.number in cited], standing):
        if uses:
            return uses[-1]
    return records.task_writes[-1] if records.task_writes else None


def person_in(item: Json) -> str:
    for each in objects(item):
        parts = (text_at(each, keys) for keys in (_FIRST_NAME, _LAST_NAME))
        if name := text_at(each, _FULL_NAME) or " ".join(filter(None, parts)):
            return name
    return ""
