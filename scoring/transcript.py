"""A transcript cut into sentences, with the little grammar that rules need."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain

from scoring.call import Call, Speaker, Turn
from scoring.language import language_of
from scoring.scorecard import Basis
from scoring.speech.cues import Cues, Phrase
from scoring.speech.figures import LANGUAGES, words_in
from scoring.speech.numbers import VALUES
from scoring.speech.times import When, names_a_day, when_in
from scoring.speech.words import word_set, words_of
from scoring.verdict import Event

MAX_SENTENCE = 400
MAX_QUOTE = 240
LONGEST_INTERJECTION = 2

_SENTENCE_END = re.compile(
    r"\s(?:(?<=\n)|(?<=[.?!…]\s)(?<![ap]\.m\. )(?<!\bM[rs]\. )(?<!Mrs\. )"
    r"(?<!\b[DS][rt]\. )(?<!\b[DS]ra\. ))"
)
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
_AGREES = word_set(
    "yes yeah yep yup sure okay alright correct right fine perfect great absolutely "
    "sí si claro vale correcto perfecto oui ja genau sim certo"
)
_AGREEMENT = Cues(["go ahead", "that works", "sounds good", "please do", "let us do", "will take"])
ANYTHING_ELSE = Cues(["anything/something else/more/further", "any other questions", "that be all"])
_RANG = Cues(
    [
        "i/we am/are (just) calling/ringing/phoning (you) from/about/to/on/because/regarding/with",
        "this/it is ... calling from/about/to/on",
        "this is a (courtesy/reminder) call/reminder from/about",
        "le/lo/la/te llamo/llamamos de/del/desde/para",
        "je vous appelle",
        "rufe (sie) (an) wegen",
        "estou ligando",
    ]
)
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
    """`turns` has several where the platform cut it up, and `turn` is the one that is quoted."""

    __slots__ = ("_clauses", "_quoted", "language", "speaker", "text", "turn", "turns")

    def __init__(self, parts: dict[int, str], speaker: Speaker, language: str | None) -> None:
        self.text = " ".join(parts.values())
        super().__init__(words_of(self.text))
        self.turn, self._quoted = max(parts.items(), key=lambda part: len(part[1]))
        self.turns = tuple(parts)
        self.speaker = speaker
        self.language = language
        self._clauses: list[list[str]] | None = None

    @property
    def clauses(self) -> list[list[str]]:
        """The words of each, with numbers and dates put the English way."""
        if self._clauses is None:
            parts = _CLAUSE_END.split(self.text)
            as_said = not parts[1:] and self.language in ("en", None)
            self._clauses = [self.words] if as_said else [words_in(p, self.language) for p in parts]
        return self._clauses

    @property
    def figures(self) -> list[str]:
        return self.words if self.language in ("en", None) else [*chain(*self.clauses)]

    @property
    def has_number(self) -> bool:
        return bool(_DIGIT.search(self.text)) or not VALUES.keys().isdisjoint(self.figures)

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
        self,
        criterion: str,
        reason: str,
        also: Iterable[int] = (),
        tool_calls: Iterable[int] = (),
        basis: Basis | None = None,
    ) -> Event:
        return Event(
            criterion=criterion,
            turns=tuple(sorted({*self.turns, *also})),
            quote=self.quote,
            reason=reason,
            tool_calls=tuple(tool_calls),
            basis=basis,
        )

    @property
    def quote(self) -> str:
        text = self._quoted
        return text if len(text) <= MAX_QUOTE else text[:MAX_QUOTE].rsplit(" ", 1)[0]


class Transcript:
    def __init__(self, call: Call) -> None:
        self.call = call
        self.language = language_of(call)
        self.by_turn: dict[int, list[Sentence]] = {
            number: [] for number, _ in call.numbered_turns()
        }
        for speaker, parts in _whole_sentences(call):
            if (sentence := Sentence(parts, speaker, self.language)).words:
                self.by_turn[sentence.turn].append(sentence)
        self.sentences = [sentence for turn in self.by_turn.values() for sentence in turn]
        self.agent = [sentence for sentence in self.sentences if sentence.speaker == "agent"]
        self.caller = [sentence for sentence in self.sentences if sentence.speaker == "caller"]

    @property
    def is_readable(self) -> bool:
        """Whether the rules know its language. A call too short to tell is taken to be."""
        return self.language in (None, *LANGUAGES)

    @property
    def is_english(self) -> bool:
        return self.language in ("en", None)

    def up_to(self, turn: int) -> list[Sentence]:
        return self.sentences[: bisect_right(self.sentences, turn, key=lambda said: said.turn)]

    def since(self, turn: int, speaker: Speaker) -> list[Sentence]:
        return self.between(turn, len(self.by_turn), speaker)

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

    def speech_after(self, turn: int) -> list[Sentence]:
        """What the agent said from after a turn until the caller next spoke."""
        said: list[Sentence] = []
        for number in range(turn + 1, min(turn + 6, len(self.by_turn)) + 1):
            if self.call.turns[number - 1].speaker == "agent":
                said += self.by_turn[number]
            elif said and self.by_turn[number]:
                break
        return said


def is_outbound(call: Call) -> bool:
    """As the source says, or else as the agent's first words do."""
    if call.direction:
        return call.direction == "outbound"
    opening = (turn.text[:MAX_SENTENCE] for turn in call.turns[:3] if turn.speaker == "agent")
    return _RANG.heard_in(Phrase(words_of(next(opening, ""))))


def when_said(sentences: Iterable[Sentence]) -> When:
    timely = (said for said in sentences if said.has_number or names_a_day(said.figures))
    return when_in([clause for sentence in timely for clause in sentence.clauses])


def any_affirms(sentences: Iterable[Sentence], cues: Cues) -> Sentence | None:
    return next((sentence for sentence in cues.among(sentences) if sentence.affirms(cues)), None)


def any_says(sentences: Iterable[Sentence], cues: Cues) -> Sentence | None:
    return next(iter(cues.among(sentences)), None)


def _whole_sentences(call: Call) -> Iterator[tuple[Speaker, dict[int, str]]]:
    """Each sentence's text by turn. A tool call or an "okay" may fall in the middle of one."""
    sentences: list[tuple[Speaker, dict[int, str]]] = []
    unfinished: dict[Speaker, dict[int, str]] = {}
    for number, turn in call.numbered_turns():
        texts = list(filter(None, sentences_in(turn.text)))
        parts = unfinished.pop(turn.speaker, None)
        if parts and texts and _goes_on(parts, texts[0], call.turns[max(parts) : number - 1]):
            parts[number] = texts.pop(0)
        for text in texts:
            sentences.append((turn.speaker, parts := {number: text}))
        if parts and number in parts and parts[number][-1] not in ".?!":
            unfinished[turn.speaker] = parts
    return iter(sentences)


def _goes_on(parts: dict[int, str], text: str, between: tuple[Turn, ...]) -> bool:
    if sum(map(len, parts.values())) + len(text) > MAX_SENTENCE or len(between) > 1:
        return False
    if not between:
        return not text[0].isupper() or parts[max(parts)][-1].isalnum()
    # Where recognition gives no capitals or stops at all, a short answer ends nothing either way.
    punctuated = any(part[0].isupper() for part in parts.values()) or text[-1] in ".?!"
    brief = len(between[0].text[:80].split()) <= LONGEST_INTERJECTION
    return brief and punctuated and not text[0].isupper()


def sentences_in(text: str) -> Iterator[str]:
    for sentence in _SENTENCE_END.split(text):
        # Unpunctuated speech can run on for ever, and the rules assume short sentences.
        start = 0
        while len(sentence) - start > MAX_SENTENCE:
            space = sentence.rfind(" ", start + 1, start + MAX_SENTENCE)
            end = space if space > 0 else start + MAX_SENTENCE
            yield sentence[start:end].strip()
            start = end
        yield sentence[start:].strip()
