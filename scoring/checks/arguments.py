"""Arguments that the agent made up: placeholders, and values that nobody had supplied."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches

from scoring.checks.amounts import MONEY_KEY, Amounts, cents, is_multiple, numbers_said, reachable
from scoring.checks.findings import Findings
from scoring.checks.records import Records, ToolUse
from scoring.inference import name_words
from scoring.speech.numbers import spelled_out
from scoring.speech.times import When
from scoring.speech.words import unaccented, word_set, words_of
from scoring.transcript import Sentence, when_said
from scoring.values import leaves, shorten

MAX_USES = 100
MAX_HEARD = 5_000
MISHEARD = 0.7
"""Recognition garbles names and codes, so a value this close to what was heard is not invented."""

_PLACEHOLDER = re.compile(
    r"\W*(?:place_?holder\w*|x{3,}|tbd|todo|dummy|(?:john|jane) doe|\w+@example\.com"
    r"|(?:your|user|customer|caller|patient)[ _](?:name|id|phone|email|number))\W*"
    r"|<[^<>]+>|\{\{.+\}\}|\[(?![^\]]*removed)[a-z_ ]+\]",
    re.I,
)
_NOTHING = re.compile(r"\W*|unknown|n/?a|none|null|string|not[ _]provided|0+", re.I)
_DATE = re.compile(r"(\d{4})-(\d\d)-(\d\d)")
_ID_WORDS = word_set("id uid number code ref reference")
_PERSON = word_set("first last full given family customer patient caller guest passenger client")


def check_arguments(records: Records, findings: Findings) -> None:
    supplied = _Supplied(records)
    if len(records.uses) > MAX_USES:
        findings.leave("unsure", "invented_argument")
    wrong = {number for each in findings.of("wrong_write") for number in each.tool_calls[-1:]}
    for use in records.uses[:MAX_USES]:
        is_checked = use.meaning not in ("other", "transfer") or use.state == "failed"
        if is_checked and use.number not in wrong:
            for key, value, fault in _faults(use, supplied):
                reason = f"{use.name} was given {key} “{shorten(value)}”, {fault}."
                findings.found.append(use.finding("invented_argument", reason))
        supplied.add(use)
    if supplied.unreadable:
        findings.leave("language", "invented_argument")


def _faults(use: ToolUse, supplied: "_Supplied") -> Iterator[tuple[str, str, str]]:
    records = supplied.records
    for key, item in leaves(use.arguments):
        value, words = str(item), set(name_words(key))
        if key in records.rubric.fields.incidental or "removed]" in value:
            continue
        is_name = "surname" in words or ("name" in words and bool(words & _PERSON))
        is_id = bool(words & _ID_WORDS) and "of" not in words
        # An optional field may rightly be left empty; it is a fault where the tool then fails.
        is_blank = (is_id or is_name) and _NOTHING.fullmatch(value) and not use.found_something
        if (is_blank or _PLACEHOLDER.fullmatch(value[:200])) and not (
            value.strip() and supplied.has_text(value, use)
        ):
            yield key, value, "a placeholder"
        elif records.all_kept and not _NOTHING.fullmatch(value):
            is_name = is_name or (words == {"name"} and use.finds == "customer")
            if not supplied.has(key, value, use, is_name=is_name, is_id=is_id):
                yield key, value, "which neither the caller, a tool nor the instructions supplied"


class _Supplied:
    """All that the agent had been told by the time of a tool call."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.unreadable = False
        call = records.call
        self._sources: list[object] = [
            records.instructions,
            call.variables,
            call.metadata,
            call.caller,
        ]
        self._texts = [unaccented(str(value)) for _, value in leaves(self._sources)]
        self._keys: set[str] = set()

    def add(self, use: ToolUse) -> None:
        # An error that repeats the argument has not supplied it.
        if use.found_something:
            self._sources.append(use.result)
            found = list(leaves(use.result))
            self._texts.append(unaccented(" ".join(str(value) for _, value in found)))
            self._keys.update(key for key, _ in found)

    def has_text(self, value: str, use: ToolUse) -> bool:
        plain = unaccented(value)
        spoken = (unaccented(said.text) for said in self._speech(use) if said.speaker == "caller")
        return any(map(str.isalnum, plain)) and any(
            plain in text for text in (*self._texts, *spoken)
        )

    def has(self, key: str, value: str, use: ToolUse, *, is_name: bool, is_id: bool) -> bool:
        """True also where it cannot be told."""
        fields = self.records.rubric.fields
        if is_name:
            return self.has_text(value, use) or self._has_name(value, use)
        if is_id and (key in self._keys or key in (*fields.customer, *fields.record)):
            # An id that works, of a kind that no tool has listed, may be from a prompt unseen.
            works = (
                use.found_something and key not in self._keys and not self._was_dictated(key, use)
            )
            return works or self.has_text(value, use) or self._has_id(value, use)
        if date := _DATE.match(value):
            return self.has_text(date[0], use) or self._has_date(key, date, use)
        if (
            use.meaning == "write"
            and MONEY_KEY.search(key)
            and re.fullmatch(r"\d{1,9}(\.\d+)?", value)
        ):
            return self._has_amount(cents(float(value)), key, use)
        return True

    def _was_dictated(self, key: str, use: ToolUse) -> bool:
        """Whether the caller has just been asked for this very value, and has answered."""
        transcript, words = self.records.transcript, set(name_words(key))
        asked = transcript.between(use.after_turn - 1, use.after_turn - 1, "agent")
        answered = transcript.between(use.after_turn, use.after_turn, "caller")
        return any(words <= set(said.words) for said in asked) and any(
            said.has_number for said in answered
        )

    def _speech(self, use: ToolUse) -> list[Sentence]:
        # Platforms may log a tool call just before the turn that prompted it.
        transcript = self.records.transcript
        late = transcript.between(use.after_turn + 1, use.after_turn + 1, "caller")
        return transcript.up_to(use.after_turn)[:MAX_HEARD] + (late if use.found_something else [])

    def _dictated(self, use: ToolUse) -> str:
        said = (each for each in self._speech(use) if each.speaker == "caller")
        return spelled_out(" ".join(word for each in said for word in each.figures))

    def _cannot_read_numbers(self) -> bool:
        self.unreadable = not self.records.transcript.is_readable
        return self.unreadable

    def _has_name(self, value: str, use: ToolUse) -> bool:
        text = " ".join(said.text for said in self._speech(use))
        if sum(ord(letter) > 0x24F for letter in text if letter.isalpha()) > 3:
            return True  # Another script, which the agent may have transliterated.
        heard = set(words_of(unaccented(f"{text} {' '.join(self._texts)}")[:200_000]))
        letters = spelled_out(unaccented(text))
        return any(
            part in letters or get_close_matches(part, heard, n=1, cutoff=MISHEARD)
            for part in words_of(unaccented(value))[:4] or [""]
        )

    def _has_id(self, value: str, use: ToolUse) -> bool:
        wanted, heard = spelled_out(value[:100]), self._dictated(use)
        # The agent may put a prefix of its own before the digits that it was told.
        digits = re.sub(r"\D", "", wanted)
        if wanted in heard or (
            len(digits) > 3 and digits[-10:] in f"{heard} {spelled_out(' '.join(self._texts))}"
        ):
            return True
        return self._cannot_read_numbers() or _nearly_in(wanted, heard[-MAX_HEARD:])

    def _has_date(self, key: str, date: re.Match[str], use: ToolUse) -> bool:
        said = self._speech(use)
        if {"dob", "birth", "birthdate", "birthday", "nacimiento"} & {*name_words(key)}:
            year = date[1][2:].removeprefix("0")
            return year in self._dictated(use) or self._cannot_read_numbers()
        # Any word of a day may have been worked into a date, and a search may try any date.
        spoke_of_time = when_said(said) != When() or _mentions(said, _TIME_WORDS)
        return use.meaning != "write" or spoke_of_time or self._cannot_read_numbers()

    def _has_amount(self, amount: int, key: str, use: ToolUse) -> bool:
        known = Amounts(*self._sources, [price.amount for price in self.records.facts.prices])
        readings = [amount, amount // 100] if amount % 100 == 0 else [amount]
        said = numbers_said(self._speech(use))
        if not (known.numbers | said).isdisjoint(readings) or self._cannot_read_numbers():
            return True
        # A standard amount may stand in a prompt that the source does not carry.
        if not self.records.instructions and use.operation == "refund" and not known.money:
            return True
        return is_multiple(readings[:1], known.money) or reachable(readings[:1], known.money)


_TIME_WORDS = word_set(
    "week weekend month day days now asap soon soonest earliest next first "
    "semana mes ahora semaine woche"
)


def _mentions(sentences: Iterable[Sentence], words: frozenset[str]) -> bool:
    return any(not words.isdisjoint(said.words) or said.has_number for said in sentences)


def _nearly_in(wanted: str, heard: str) -> bool:
    matcher = SequenceMatcher(b=wanted, autojunk=False)
    for start in range(len(heard)):
        matcher.set_seq1(heard[start : start + len(wanted) + 1])
        if matcher.quick_ratio() >= MISHEARD and matcher.ratio() >= MISHEARD:
            return True
    return False
