"""A transcript cut into sentences, with the grammar that the local judge's rules share."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from scoring.call import Call, Speaker
from scoring.checks.records import Records
from scoring.judges.base import Event
from scoring.rubric import Rubric
from scoring.speech.cues import Cues, Phrase
from scoring.speech.words import words_of

MAX_SENTENCE = 600
MAX_QUOTE = 240

_SENTENCE_END = re.compile(r"(?<=[.?!…])(?<![ap]\.m\.)(?<!\bMr\.)(?<!\bMs\.)(?<!Mrs\.)\s+|\n+")
_CLAUSE_END = re.compile(r"[,;:](?!\d)|[—–]| - ")
NEGATIONS = frozenset(
    {"not", "no", "never", "without", "nothing", "neither", "nor", "unable", "nobody", "none"}
)
CONDITIONS = frozenset(
    {"if", "once", "when", "until", "unless", "whether", "before", "after", "suppose", "case"}
)
_NEW_CLAUSE = frozenset({"but", "however", "though", "so", "because", "anyway"})
_IDIOMS = frozenset({"problem", "worries", "worry", "trouble", "wait"})
_SUBJECTS = frozenset({"i", "we", "you", "it", "there", "my", "the", "your", "that"})
_ASKS = Cues(
    [
        "what/where/when/which/who/how is/are/was/do/does/did/can/would/seems",
        "what/which time/day/address/number/name",
        "can/could/may/shall/should i/you/we",
        "would/do/did/are you",
        "is/does that/this/there",
        "please provide/tell/give/confirm/share/spell/repeat",
    ]
)


class Sentence(Phrase):
    __slots__ = ("_breaks", "speaker", "text", "turn")

    def __init__(self, turn: int, speaker: Speaker, text: str) -> None:
        super().__init__(words_of(text))
        self.turn = turn
        self.speaker = speaker
        self.text = text
        self._breaks: set[int] | None = None

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("\"'”*) ").endswith("?")

    @property
    def asks(self) -> bool:
        """A question or a request, with or without its question mark."""
        return self.is_question or _ASKS.heard_in(self)

    def lead_in(self, position: int, reach: int) -> list[str]:
        """Up to `reach` words before a position, within its own clause."""
        if self._breaks is None:
            self._breaks, count = set(), 0
            for clause in _CLAUSE_END.split(self.text):
                count += len(words_of(clause))
                self._breaks.add(count)
        start = position
        while (
            start > max(0, position - reach)
            and start not in self._breaks
            and self.words[start - 1] not in _NEW_CLAUSE
        ):
            start -= 1
        return self.words[start:position]

    def negated(self, position: int, reach: int = 5) -> bool:
        """`I don't smell gas` is; `no, I smell gas` and `no problem you're booked` are not."""
        if NEGATIONS.isdisjoint(self.words[max(0, position - reach) : position]):
            return False
        lead = self.lead_in(position, reach)
        following = [*lead[1:], *self.words[position : position + 1]]
        return any(
            word in NEGATIONS
            and after not in _IDIOMS
            and not (word == "no" and after in (*_SUBJECTS, "no", "just", "can", "please", "let"))
            for word, after in zip(lead, following, strict=False)
        )

    def conditional(self, position: int, reach: int = 6) -> bool:
        if CONDITIONS.isdisjoint(self.words[max(0, position - reach) : position]):
            return False
        return not CONDITIONS.isdisjoint(self.lead_in(position, reach))

    def affirms(self, cues: Cues) -> bool:
        """Whether a cue is said outright: not denied and not supposed."""
        return any(
            not self.negated(start) and not self.conditional(start, reach=4)
            for start, _ in cues.spans(self)
        )

    def event(
        self, criterion: str, reason: str, also: Iterable[int] = (), tool_calls: Iterable[int] = ()
    ) -> Event:
        return Event(
            criterion=criterion,
            turns=tuple(sorted({self.turn, *also})),
            quote=self.quote,
            reason=reason,
            tool_calls=tuple(tool_calls),
        )

    @property
    def quote(self) -> str:
        return self.text if len(self.text) <= MAX_QUOTE else self.text[:MAX_QUOTE].rsplit(" ", 1)[0]


class Dialogue:
    """All that the rules look at for one call."""

    def __init__(self, call: Call, rubric: Rubric) -> None:
        self.call = call
        self.rubric = rubric
        self.facts = rubric.facts.for_call(call)
        self.records = Records(call, rubric)
        self.by_turn = {
            number: [
                sentence
                for text in _sentences(turn.text)
                if (sentence := Sentence(number, turn.speaker, text)).words
            ]
            for number, turn in call.numbered_turns()
        }
        self.sentences = [sentence for turn in self.by_turn.values() for sentence in turn]
        self.agent = [sentence for sentence in self.sentences if sentence.speaker == "agent"]
        self.caller = [sentence for sentence in self.sentences if sentence.speaker == "caller"]

    def between(self, first: int, last: int, speaker: Speaker) -> list[Sentence]:
        """One speaker's sentences in a range of turns, both ends included."""
        turns = range(max(first, 1), min(last, len(self.by_turn)) + 1)
        return [said for turn in turns for said in self.by_turn[turn] if said.speaker == speaker]

    @cached_property
    def last_agent_turn(self) -> int:
        return self.agent[-1].turn if self.agent else 0


def _sentences(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(text):
        # Unpunctuated speech can run on for ever, and the rules assume short sentences.
        start = 0
        while len(sentence) - start > MAX_SENTENCE:
            space = sentence.rfind(" ", start + 1, start + MAX_SENTENCE)
            end = space if space > 0 else start + MAX_SENTENCE
            yield sentence[start:end].strip()
            start = end
        yield sentence[start:].strip()
