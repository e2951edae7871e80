"""All that the local judge looks at for one call."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING

from scoring.call import Call, Speaker
from scoring.checks.records import records_of
from scoring.judges.lessons import Lessons, Topic
from scoring.judges.local.model import SentenceModel
from scoring.rubric import Rubric
from scoring.scorecard import Gap
from scoring.speech.cues import Cues
from scoring.transcript import Sentence, Transcript, is_outbound

if TYPE_CHECKING:  # The heads bring NumPy, which starting the server or a command does not need.
    from scoring.judges.local.heads import Vectors

LIKELY = 0.5
POSSIBLE = 0.35
"""From here up to `LIKELY`, the judge neither reports a fault nor clears the call of it."""
WORTH_READING = 0.04
"""A sentence goes to the model only if its words give it this chance of what is being sought."""
MAX_READ = 1_500

_EXISTING = Cues(
    [
        "my/our/have/mi/tengo ... appointment/booking/reservation/order/visit/cita/reserva",
        "am i booked/down",
    ]
)
_THEIRS = Cues(
    [
        "your/su/tu ... appointment/booking/reservation/order/visit/delivery/cita/reserva",
        "remind/reminder/recordarle",
    ]
)


class Dialogue(Transcript):
    def __init__(
        self,
        call: Call,
        rubric: Rubric,
        model: SentenceModel | None = None,
        lessons: Lessons | None = None,
    ) -> None:
        self.records = records_of(call, rubric)
        vars(self).update(vars(self.records.transcript))  # Its sentences, which are cut only once.
        self.rubric = self.records.rubric
        self.facts = self.records.facts
        self.model = model if self.is_readable else None
        self.gaps: dict[str, Gap] = {}
        """The criteria that a rule met on this call and could not settle."""
        self.read_all = True
        self._glances: dict[tuple[Speaker, str], dict[str, float]] = {}
        self._chances: dict[tuple[Speaker, str], dict[str, float]] = {}
        self.learnt = {each.criterion for each in lessons.topics if each.shown} if lessons else ()
        self.lifts = self._lifts(lessons) if lessons else []
        """For each topic that the team has taught, what it adds to the chance of each text."""

    def _lifts(self, lessons: Lessons) -> list[tuple[Topic, dict[str, float]]]:
        from scoring.judges.local.heads import plain
        from scoring.judges.local.team_heads import team_heads

        lifts = []
        for head in team_heads(lessons, self.model) if self.model else ():
            spoken = (said.text for said in self.sentences if said.speaker == head.topic.speaker)
            texts = list(dict.fromkeys(spoken))
            self.read_all = self.read_all and len(texts) <= MAX_READ
            if self.model and (heard := [plain(text) for text in texts[:MAX_READ]]):
                found = head.lifts(heard, self.model.encode(heard))
                lifts.append((head.topic, dict(zip(texts, found, strict=False))))
        return lifts

    def _as_taught(self, key: tuple[Speaker, str], chances: dict[str, float]) -> dict[str, float]:
        speaker, text = key
        for topic, lifts in self.lifts:
            if topic.labels and topic.speaker == speaker:
                chances = _lifted(chances, topic.labels, lifts.get(text, 0))
        return chances

    def leave(self, criterion: str, gap: Gap = "unsure") -> None:
        self.gaps.setdefault(criterion, gap)

    def chance(self, sentence: Sentence, *labels: str) -> float:
        """That the sentence does one of these things. With no model, there is none."""
        key = (sentence.speaker, sentence.text)
        if key not in self._chances and self._is_worth_reading(sentence, labels):
            self._read([sentence])
        chances = self._chances.get(key)
        return sum(chances[label] for label in labels) if chances else 0.0

    def meaning(
        self, sentences: Sequence[Sentence], *labels: str, least: float = LIKELY
    ) -> list[Sentence]:
        """Those of the sentences that do one of these things."""
        worth = [said for said in sentences if self._is_worth_reading(said, labels)]
        self._read(worth)
        return [sentence for sentence in worth if self.chance(sentence, *labels) >= least]

    def _is_worth_reading(self, sentence: Sentence, labels: Sequence[str]) -> bool:
        """A glance knows nothing of a team's words, so it never rules out what they have taught."""
        is_taught = any(not {*labels}.isdisjoint(topic.labels) for topic, _ in self.lifts)
        return is_taught or self.glance(sentence, *labels) >= WORTH_READING

    def read_ahead(self) -> None:
        """Most of a small batch's cost is fixed, so what will surely be wanted goes in one."""
        replies = (
            said for use in self.records.writes[:20] for said in self.speech_after(use.after_turn)
        )
        alarming = (
            said
            for said in self.caller
            if max(self.glance(said, label) for label in ("person", "emergency", "frustration"))
            >= WORTH_READING
        )
        self._read([*alarming, *(said for said in replies if not said.is_question)])

    def glance(self, sentence: Sentence, *labels: str) -> float:
        if not self.model:
            return 0.0
        if (key := (sentence.speaker, sentence.text)) not in self._glances:
            from scoring.judges.local.heads import load_head, plain

            head = load_head(sentence.speaker)
            row = head.glance(plain(sentence.text)).tolist()
            self._glances[key] = self._as_taught(key, dict(zip(head.labels, row, strict=True)))
        return sum(map(self._glances[key].__getitem__, labels))

    def _read(self, sentences: Iterable[Sentence]) -> None:
        """Put sentences to the model together, which is quicker than one by one."""
        keys = dict.fromkeys((said.speaker, said.text) for said in sentences)
        new, room = [key for key in keys if key not in self._chances], MAX_READ - len(self._chances)
        self.read_all = self.read_all and len(new) <= room
        if not (self.model and (new := new[:room])):
            return
        from scoring.judges.local.heads import load_head, plain

        texts = [plain(text) for _, text in new]
        vectors = self.model.encode(texts)
        for speaker in {speaker for speaker, _ in new}:
            head, places = (
                load_head(speaker),
                [at for at, key in enumerate(new) if key[0] == speaker],
            )
            rows = head.chances([texts[at] for at in places], vectors[places]).tolist()
            for at, row in zip(places, rows, strict=True):
                chances = dict(zip(head.labels, row, strict=True))
                self._chances[new[at]] = self._as_taught(new[at], chances)

    def likeness(self, texts: Sequence[str], others: Sequence[str]) -> "Vectors":
        """From -1 to 1 for each pair."""
        from scoring.judges.local.heads import load_head, plain

        assert self.model
        vectors = load_head("agent").standard(self.model.encode([*map(plain, (*texts, *others))]))
        return vectors[: len(texts)] @ vectors[len(texts) :].T

    @cached_property
    def speaks_of_a_record(self) -> bool:
        """Whether the call opened with talk of a booking that the caller already has."""
        if is_outbound(self.call) and _THEIRS.among(self.between(1, 8, "agent")):
            return True
        return bool(_EXISTING.among(self.between(1, 8, "caller")))

    @cached_property
    def now(self) -> datetime | None:
        """When the call began, on the business's clock. None if either is not known."""
        started = self.call.started_at
        if not started or started.year == 1:
            return None
        if self.facts.knows_zone:
            return self.facts.local(started)
        zone = self.records.written_offset or (started.tzinfo if started.utcoffset() else None)
        return started.astimezone(zone) if zone else None


def _lifted(chances: dict[str, float], labels: Sequence[str], lift: float) -> dict[str, float]:
    """What the first of these labels gains, all others lose. A loss is shared among them."""
    before = min(max(sum(chances[label] for label in labels), 0.01), 0.99)
    after = min(max(before + lift, 0), 1)
    if lift < 0:
        return chances | {label: chances[label] * after / before for label in labels}
    kept = (1 - after) / (1 - before)
    others = {label: chance * kept for label, chance in chances.items() if label not in labels}
    return chances | others | {labels[0]: chances[labels[0]] + after - before}
