"""What a rubric teaches the local judge: cues, and example sentences with their look-alikes."""

from collections.abc import Iterator

from scoring.call import Speaker
from scoring.judges.base import Event
from scoring.judges.local.dialogue import MAX_READ, Dialogue
from scoring.speech.cues import compiled
from scoring.transcript import Sentence

ALIKE = 0.45
NEARLY_ALIKE = 0.35
MAX_EVENTS = 10


def added_sentences(dialogue: Dialogue, name: str, speaker: Speaker | None) -> list[Sentence]:
    """The sentences that a criterion's cues or examples pick out."""
    criterion = dialogue.rubric.criteria.get(name)
    if not criterion or not (criterion.cues or criterion.examples):
        return []
    speaker = criterion.speaker or speaker
    sentences = [said for said in dialogue.sentences if speaker in (None, said.speaker)]
    found = {said for said in sentences if said.affirms(compiled(criterion.cues))}
    if criterion.examples and dialogue.model and sentences:
        texts = [said.text for said in sentences[:MAX_READ]]
        likeness = dialogue.likeness(texts, (*criterion.examples, *criterion.look_alikes))
        for sentence, row in zip(sentences, likeness, strict=False):
            if row.argmax() < len(criterion.examples) and row.max() >= ALIKE:
                found.add(sentence)
            elif row.argmax() < len(criterion.examples) and row.max() >= NEARLY_ALIKE:
                dialogue.leave(name)
    return [said for said in sentences if said in found]


def taught_events(dialogue: Dialogue, *, apart_from: tuple[str, ...]) -> Iterator[Event]:
    for name, criterion in dialogue.rubric.criteria.items():
        if name not in apart_from:
            for sentence in added_sentences(dialogue, name, None)[:MAX_EVENTS]:
                reason = (
                    f"The {sentence.speaker} said what the rubric gives as “{criterion.title}”."
                )
                yield sentence.event(name, reason, basis="rubric")
