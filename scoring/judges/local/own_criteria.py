"""What a team teaches the local judge: cues, example sentences, and turns that it has cited."""

from collections.abc import Iterator

from scoring.call import Speaker
from scoring.judges.local.dialogue import MAX_READ, Dialogue
from scoring.speech.cues import compiled
from scoring.transcript import Sentence
from scoring.verdict import Event

ALIKE = 0.45
NEARLY_ALIKE = 0.35
TEAM_LIKELY = 0.3
TEAM_POSSIBLE = 0.22
"""For a head that only the team's few sentences lift above nothing."""
MAX_EVENTS = 10


def added_sentences(dialogue: Dialogue, name: str, speaker: Speaker | None) -> list[Sentence]:
    """The sentences that a criterion's cues or examples pick out."""
    criterion = dialogue.rubric.criteria.get(name)
    if not criterion or not (criterion.cues or criterion.examples or name in dialogue.learnt):
        return []
    speaker = criterion.speaker or speaker
    sentences = [said for said in dialogue.sentences if speaker in (None, said.speaker)]
    found = {said for said in sentences if said.affirms(compiled(criterion.cues))}
    own = [pair for pair in dialogue.lifts if pair[0].criterion == name and not pair[0].labels]
    for topic, chances in own:
        for said in sentences:
            chance = chances.get(said.text, 0) if said.speaker == topic.speaker else 0
            if chance >= TEAM_LIKELY:
                found.add(said)
            elif chance >= TEAM_POSSIBLE:
                dialogue.leave(name)
    if criterion.examples and dialogue.model and sentences:
        unlike = (*criterion.look_alikes, *(text for topic, _ in own for text in topic.rejected))
        texts = [said.text for said in sentences[:MAX_READ]]
        likeness = dialogue.likeness(texts, (*criterion.examples, *unlike))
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
