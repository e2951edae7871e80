"""The form that a model answers in, and the verdict that an answer amounts to."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from scoring.frozen import Frozen
from scoring.judges.citations import event_criteria
from scoring.rubric import Rubric
from scoring.storable import storable
from scoring.verdict import Claim, Event, StepResult, Verdict

MOST_ITEMS = 40
MOST_CHARACTERS = 400


class Answer(Frozen):
    # Nothing has a default: an answer that leaves out `events` has not said that there are none.
    not_scorable: Literal["spam", "wrong_number", "silent_caller"] | None
    intents: tuple[str, ...]
    caller_declined: bool
    caller_left: bool
    handoff_appropriate: bool
    steps: tuple[StepResult, ...]
    claims: tuple[Claim, ...]
    events: tuple[Event, ...]
    unchecked: tuple[str, ...]

    def problems(self) -> Iterator[str]:
        if self.not_scorable and self.intents:
            # Otherwise a poor judge could take real calls out of every figure.
            yield "not_scorable: it must be null if the caller wanted something of this business"
        if MOST_ITEMS in (len(self.events), len(self.claims)):
            yield f"a list stops at {MOST_ITEMS} items: leave out repeats, and keep the gravest"

    def verdict(self, rubric: Rubric) -> Verdict:
        """Without repeats, and with each step that was passed over marked unchecked."""
        answer = Answer.model_validate(storable(self.model_dump()))
        intents = _distinct(answer.intents)
        steps = {(step.intent, step.step, step.state): step for step in answer.steps}
        reported = {(intent, step) for intent, step, _ in steps}
        passed_over = [
            StepResult(intent=intent, step=step, state="unchecked")
            for intent in intents
            if intent in rubric.intents
            for step in rubric.intents[intent].steps
            if (intent, step) not in reported
        ]
        events = [
            event.model_copy(update={"turns": tuple(sorted(set(event.turns)))})
            for event in answer.events
        ]
        found = {event.criterion for event in events}
        tidied = {
            "intents": intents,
            "steps": (*steps.values(), *passed_over),
            "claims": tuple(dict.fromkeys(answer.claims)),
            "events": tuple({(e.criterion, e.turns, e.quote): e for e in events}.values()),
            "unchecked": _distinct(name for name in answer.unchecked if name not in found),
        }
        return Verdict.model_validate(dict(answer) | tidied)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


def answer_schema(rubric: Rubric, *, bounded: bool = False) -> dict[str, Any]:
    """The answer's JSON Schema, in which only this rubric's names can be written.

    A small model repeats itself until its tokens run out, unless lists and text are `bounded`.
    Hosted models need no bounds, and some refuse them.
    """
    schema = Answer.model_json_schema()
    parts = schema["$defs"]
    for part in parts.values():
        part["required"] = list(part["properties"])
        part.pop("description", None)
        for field in part["properties"].values():
            field.pop("default", None)
    steps = {step for intent in rubric.intents.values() for step in intent.steps}
    choices: list[tuple[dict[str, Any], Iterable[str]]] = [
        (schema["properties"]["intents"]["items"], rubric.intents),
        (schema["properties"]["unchecked"]["items"], event_criteria(rubric)),
        (parts["Event"]["properties"]["criterion"], event_criteria(rubric)),
        (parts["Claim"]["properties"]["operation"], rubric.operations),
        (parts["StepResult"]["properties"]["intent"], rubric.intents),
        (parts["StepResult"]["properties"]["step"], steps),
    ]
    for field, names in choices:
        if names:
            field["enum"] = sorted(names)
    if bounded:
        most = {
            "intents": len(rubric.intents),
            "steps": sum(len(intent.steps) for intent in rubric.intents.values()),
            "unchecked": len(event_criteria(rubric)),
        }
        for part in (schema, *parts.values()):
            for name, field in part["properties"].items():
                if field.get("type") == "array":
                    field["maxItems"] = most.get(name, MOST_ITEMS)
                elif name in ("reason", "quote"):
                    field["maxLength"] = MOST_CHARACTERS
    return schema
