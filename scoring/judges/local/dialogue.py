"""A transcript cut into sentences, with the grammar that the local judge's rules share."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from itertools import accumulate

from scoring.call import Call, Speaker
from scoring.checks.records import Records
from scoring.judges.base import Event
from scoring.rubric import Rubric
from scoring.speech.cues import Cues, Phrase
from scoring.speech.numbers import VALUES
from scoring.speech.times import When, names_a_day, when_in
from scoring.speech.words import word_set, words_of

MAX_SENTENCE = 600
MAX_QUOTE = 240
FEWEST_WORDS_TO_TELL = 20
ENGLISH_SHARE = 0.05

_SENTENCE_END = re.compile(r"\s(?:(?<=\n)|(?<=[.?!…]\s)(?<![ap]\.m\. )(?<!\bM[rs]\. )(?<!Mrs\. ))")
_DIGIT = re.compile(r"\d")
_CLAUSE_END = re.compile(r"[,;:](?!\d)|[—–]| - ")
NEGATIONS = word_set("not no never without nothing neither nor unable nobody none")
SUPPOSING = word_set("if unless whether suppose case")
CONDITIONS = SUPPOSING | word_set("once when until before after")
_NEW_CLAUSE = word_set("but however though so because anyway")
_SUBJECTS = word_set("i we you it there")
_REPORTING = word_set(
    "think believe that saying say like sure mean confirm guarantee see seem do can"
)
_ENDS_NEGATION = word_set("and robot machine bot computer recording why what how just please only")
_NOT_DENIED = word_set("problem worries worry trouble wait my the your that no can let")
_ENGLISH = word_set(
    "the i you to is and it that for of my your can have we with this are what not yes okay thanks"
)
_AGREES = word_set("yes yeah yep yup sure okay alright correct right fine perfect great absolutely")
_AGREEMENT = Cues(["go ahead", "that works", "sounds good", "please do", "let us do", "will take"])
ANYTHING_ELSE = Cues(["anything/something else/more/further", "any other questions", "that be all"])
_ASKS = Cues(
    [
        "what/where/when/which/who/how is/are/was/do/does/did/can/would/seems",
        "what/which time/day/address/number/name",
        "i (will/would) (just) need your",
        "can/could/may/shall/should i/you/we",
        "would/do/did/are you",
        "is/does that/this/there",
        "please provide/tell/give/confirm/share/spell/repeat",
    ]
)


class Sentence(Phrase):
    __slots__ = ("_clauses", "speaker", "text", "turn")

    def __init__(self, turn: int, speaker: Speaker, text: str) -> None:
        super().__init__(words_of(text))
        self.turn = turn
        self.speaker = speaker
        self.text = text
        self._clauses: list[list[str]] | None = None

    @property
    def clauses(self) -> list[list[str]]:
        if self._clauses is None:
            parts = _CLAUSE_END.split(self.text)
            self._clauses = [words_of(part) for part in parts] if parts[1:] else [self.words]
        return self._clauses

    @property
    def has_number(self) -> bool:
        return bool(_DIGIT.search(self.text)) or not VALUES.keys().isdisjoint(self.words)

    @property
    def is_question(self) -> bool:
        return self.text.rstrip("\"'”*) ").endswith("?")

    @property
    def asks(self) -> bool:
        """A question or a request, with or without its question mark."""
        return self.is_question or _ASKS.heard_in(self)

    def lead_in(self, position: int, reach: int) -> list[str]:
        """Up to `reach` words before a position, within its own clause."""
        breaks = set(accumulate(map(len, self.clauses)))
        start = position
        while (
            start > max(0, position - reach)
            and start not in breaks
            and self.words[start - 1] not in _NEW_CLAUSE
        ):
            start -= 1
        return self.words[start:position]

    def negated(self, position: int, reach: int = 6) -> bool:
        """`I don't smell gas` is; `no, I smell gas` and `it won't light and I smell gas` aren't."""
        if NEGATIONS.isdisjoint(self.words[max(0, position - reach) : position]):
            return False
        words = [*self.lead_in(position, reach), self.words[position]]
        for at in range(len(words) - 2, -1, -1):
            word, after = words[at], words[at + 1]
            if word in _ENDS_NEGATION or (after in _SUBJECTS and word not in _REPORTING | {"not"}):
                return False
            if word in NEGATIONS:
                asks_why = "why" in words[max(0, at - 2) : at]
                return not asks_why and not (word == "no" and after in _NOT_DENIED)
        return False

    def conditional(self, position: int, words: frozenset[str] = SUPPOSING, reach: int = 6) -> bool:
        if words.isdisjoint(self.words[max(0, position - reach) : position]):
            return False
        return not words.isdisjoint(self.lead_in(position, reach))

    def affirmed(self, cues: Cues) -> Iterator[tuple[int, int]]:
        """Where a cue is said outright: not denied and not supposed."""
        for start, end in cues.spans(self):
            if not self.negated(start) and not self.conditional(start):
                yield start, end

    def affirms(self, cues: Cues) -> bool:
        return cues.heard_in(self) and any(self.affirmed(cues))

    @property
    def agrees(self) -> bool:
        return self.words[0] in _AGREES or self.affirms(_AGREEMENT)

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
        self.unchecked: set[str] = set()
        """The criteria that a rule met on this call and could not settle."""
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

    def reply_to(self, turn: int) -> list[Sentence]:
        """What the other side said next, if it spoke within a turn or two."""
        return self._other_side(turn, range(turn + 1, turn + 4))

    def prompt_of(self, turn: int) -> list[Sentence]:
        """What the other side had just said."""
        return self._other_side(turn, range(turn - 1, turn - 4, -1))

    def _other_side(self, turn: int, numbers: range) -> list[Sentence]:
        turns = self.call.turns
        for number in numbers:
            if number in self.by_turn and turns[number - 1].speaker != turns[turn - 1].speaker:
                return self.by_turn[number]
        return []

    @cached_property
    def now(self) -> datetime | None:
        started = self.call.started_at
        return self.facts.local(started) if started and started.year > 1 else None

    @cached_property
    def is_english(self) -> bool:
        words = [word for sentence in self.sentences[:40] for word in sentence.words]
        if len(words) < FEWEST_WORDS_TO_TELL:
            return sum(word.isascii() for word in words) * 2 >= len(words)
        return sum(word in _ENGLISH for word in words) >= len(words) * ENGLISH_SHARE


def when_said(sentences: Iterable[Sentence]) -> When:
    timely = (said for said in sentences if said.has_number or names_a_day(said.words))
    return when_in([clause for sentence in timely for clause in sentence.clauses])


def any_affirms(sentences: Iterable[Sentence], cues: Cues) -> Sentence | None:
    return next((sentence for sentence in cues.among(sentences) if sentence.affirms(cues)), None)


def any_says(sentences: Iterable[Sentence], cues: Cues) -> Sentence | None:
    return next(iter(cues.among(sentences)), None)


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
