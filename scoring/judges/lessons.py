"""What a judge has learnt from a team's reviews. Each part names the calls that it came from."""

from collections.abc import Callable, Collection
from functools import cached_property
from typing import Literal

from scoring.call import Speaker
from scoring.fingerprint import fingerprint
from scoring.frozen import Frozen
from scoring.judges.base import Example, examples_apart_from

SpecimenKind = Literal["shows", "rejected", "unremarked"]


class Specimen(Frozen):
    """A sentence that shows what a topic listens for, was wrongly taken to, or is just there."""

    call: str
    text: str
    kind: SpecimenKind


class Topic(Frozen):
    """One thing that the local judge listens for on behalf of a criterion."""

    criterion: str
    speaker: Speaker
    labels: tuple[str, ...]
    """The shipped head's labels that it corrects. A criterion of the rubric's own has none."""
    specimens: tuple[Specimen, ...] = ()
    reach: float = 1.5
    """The chance that the fit aims at. Over 1, a few faults reach wordings merely like them."""

    @property
    def shown(self) -> list[str]:
        return [each.text for each in self.specimens if each.kind == "shows"]

    @property
    def rejected(self) -> list[str]:
        return [each.text for each in self.specimens if each.kind == "rejected"]


class Guideline(Frozen):
    """Where the team draws the line on a criterion, for a model judge."""

    criterion: str
    text: str
    calls: tuple[str, ...] = ()


class Lessons(Frozen):
    topics: tuple[Topic, ...] = ()
    guidelines: tuple[Guideline, ...] = ()
    examples: tuple[Example, ...] = ()
    """A model judge is shown those that are nearest to the call before it."""

    def __bool__(self) -> bool:
        return bool(self.topics or self.guidelines or self.examples)

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        return fingerprint(self)

    @property
    def calls(self) -> set[str]:
        return {
            *(each.call for topic in self.topics for each in topic.specimens),
            *(call for guideline in self.guidelines for call in guideline.calls),
            *(example.call.id for example in self.examples),
        }

    def topics_keeping(self, is_kept: Callable[[Specimen], bool]) -> tuple[Topic, ...]:
        topics = (
            topic.model_copy(update={"specimens": tuple(filter(is_kept, topic.specimens))})
            for topic in self.topics
        )
        return tuple(topic for topic in topics if topic.shown or topic.rejected)

    def apart_from(self, criteria: Collection[str]) -> "Lessons":
        return Lessons(
            topics=tuple(each for each in self.topics if each.criterion not in criteria),
            guidelines=tuple(each for each in self.guidelines if each.criterion not in criteria),
            examples=tuple(examples_apart_from(criteria, self.examples)),
        )

    def without(self, call: str) -> "Lessons":
        """A guideline goes with any call that it was drafted from, since it may retell it."""
        return Lessons(
            topics=self.topics_keeping(lambda specimen: specimen.call != call),
            guidelines=tuple(each for each in self.guidelines if call not in each.calls),
            examples=tuple(each for each in self.examples if each.call.id != call),
        )
