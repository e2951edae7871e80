"""Finding card numbers, security codes and national ids, by their digits and their context."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from stdnum import luhn
from stdnum.br import cpf
from stdnum.it import codicefiscale
from stdnum.mx import curp
from stdnum.us import itin, ssn

from scoring.privacy.digits import Run, runs_in
from scoring.privacy.labels import (
    CARD,
    CODE,
    DETAIL,
    NATIONAL_ID,
    OTHER,
    PHONE,
    label_of,
    labels_in,
)
from scoring.privacy.spans import Span, apart

SHORTEST_CARD, LONGEST_CARD = 13, 19
PARTS_APART = 2
"""Turns, which leaves room for the other side's "yes"."""
SHORT_TURN = 8
"""Words. A turn like "mm-hm, go on" does not change the subject."""
AFTER_A_CARD = 6
"""Turns in which "the code" is the card's."""
# A card that was misheard may run on into its expiry date and code.
LENGTHS = {CARD: range(12, LONGEST_CARD + 9), CODE: range(3, 5), NATIONAL_ID: range(7, 16)}

_ISSUED = re.compile(
    r"4\d{15}(?:\d{3})?|(?:5[0-8]|2[2-7]|35|6\d|8[12])\d{14}|3[47]\d{13}|3[0689]\d{12}|62\d{17}"
)
# Unlabelled, only these are distinctive enough: one order number in ten passes any check digit.
_ID_SHAPES = (
    (re.compile(r"(?<![\w-])\d{3}-\d\d-\d{4}(?![\w-])"), (ssn, itin)),
    (re.compile(r"\b\d{3}\.\d{3}\.\d{3}-\d\d\b"), (cpf,)),
    (re.compile(r"\b[A-Z]{4,6}\d[A-Z\d]{9,13}\b"), (codicefiscale, curp)),
)
_LETTERED_ID = re.compile(
    r"\b(?:(?:[A-Z] ?){1,2}-?(?:\d ?){5,13}\d(?:[ -]?[A-Z])?|\d{7,8}[ -]?[A-Z])\b"
)
_QUANTITY = re.compile(
    r"[.,]\d\d\b(?![.,]\d)|\s?(?:%|[ap]\.?m\b|dollars|euros?|pounds|minutes)", re.I
)
_THE_CODE = re.compile(r"(?:^|, |\b(?:the|and|your) )code\b", re.I)
_DOUBLED = re.compile(r"(?:\d )?(?:(\d) \1 )+\d(?: \d)?")
_GLUED = re.compile(r"(?:[A-Za-z]-|[+=]|\D/|%2B)$")


def secrets_in_dialogue(turns: Sequence[str], *, may_be_misheard: bool = False) -> list[list[Span]]:
    """For each turn. A number answers the question before it, and may come a part at a time."""
    found: list[list[Span]] = []
    asked: set[str] = set()
    parts: list[tuple[int, Run]] = []
    for at, text in enumerate(turns):
        runs, labels = runs_in(text), labels_in(text)
        if _THE_CODE.search(text) and OTHER not in labels and _is_paying(asked, found):
            asked, labels = asked | {CODE}, labels | {CODE}
        found.append(secrets_in(text, asked, runs))
        wanted = asked | labels
        if any(span.kind != CODE for span in found[at]) or wanted.isdisjoint({CARD, NATIONAL_ID}):
            parts = []
        else:
            words = len(text.split())
            parts += [(at, run) for run in runs if _may_be_a_part(text, words, run)]
            # No card has more, even with each one echoed.
            del parts[: -LONGEST_CARD * (2 if parts and len(parts[-1][1].digits) == 1 else 1)]
            if runs and (spans := _spans_of_whole(parts, wanted)):
                for turn, span in spans:
                    found[turn].insert(0, span)
                parts = []
        # "Let me go and get my wallet from the car" can come between a question and its answer.
        if labels or ("?" in text and len(text.split()) > SHORT_TURN):
            asked = labels
    for turn, span in _misheard_cards(turns, found) if may_be_misheard else ():
        found[turn].insert(0, span)
    return [apart(spans) for spans in found]


def secrets_in(text: str, asked: Collection[str] = (), runs: list[Run] | None = None) -> list[Span]:
    """`asked` holds the labels of the question that the text answers, or of its key."""
    spans, since = list(_lettered_ids(text, asked)), 0
    for run in runs_in(text) if runs is None else runs:
        if len(run.digits) < min(LENGTHS[CODE]):
            continue
        label = label_of(text, run.start, run.end, since=since)
        spans += _secrets_in_run(text, run, label, asked)
        since = run.end
    return apart([*spans, *_ids_by_shape(text)])


def is_card(digits: str) -> bool:
    return bool(_ISSUED.fullmatch(digits)) and luhn.is_valid(digits)


def is_quantity(text: str, run: Run) -> bool:
    is_decimal = re.fullmatch(r"[\d,]+\.\d\d|\d{1,3},\d{3}", text[run.start : run.end])
    return bool(is_decimal or _QUANTITY.match(text, run.end))


def _secrets_in_run(text: str, run: Run, label: str | None, asked: Collection[str]) -> list[Span]:
    # "My card is…" may well answer a question about the security code too.
    labels = {label, *asked} if label in (None, CARD) else {label}
    is_other = labels <= {OTHER, PHONE, None} and labels != {None}
    if _GLUED.search(text, max(0, run.start - 3), run.start) and not (
        CARD in labels or label in LENGTHS
    ):
        return []
    if not is_other and (cards := list(_cards(run, is_asked=CARD in labels))):
        return cards
    for kind, lengths in LENGTHS.items():
        # Ten digits after "your social or your phone number?" are the phone number.
        is_phone = PHONE in labels and len(run.digits) in (10, 11)
        is_reference = kind == CARD and OTHER in labels and len(run.digits) < 15
        fits = len(run.digits) in lengths and not (is_phone or is_reference)
        if kind in labels and fits and not is_quantity(text, run):
            return [Span(run.start, run.end, kind, run.digits)]
    return _code_after_expiry(text, run) if CODE in labels else []


def _cards(run: Run, *, is_asked: bool) -> Iterator[Span]:
    """A card may run straight on into its expiry date and code, which go with it."""
    first, is_long = 0, len(run.digits) > min(LENGTHS[CARD])
    while is_long and first < len(run.groups):
        card = next((one for one in run.parts(first, LONGEST_CARD) if is_card(one.digits)), None)
        # Two phone numbers in a row also hold sixteen digits, but not in fours.
        if card and (
            is_asked or card == run or len(card.groups[0].digits) in (4, len(card.digits))
        ):
            first += len(card.groups)
            rest = Run(run.groups[first : first + 9])
            end = run.end if len(rest.digits) < 9 else card.end
            yield Span(card.start, end, CARD, card.digits)
        elif is_asked and first < LONGEST_CARD:
            first += 1
        else:
            return


def _code_after_expiry(text: str, run: Run) -> list[Span]:
    """As in "12/28, 123", or a code that is said twice."""
    last, digits = run.groups[-1], run.digits
    if len(digits) in (6, 8) and digits == digits[: len(digits) // 2] * 2:
        return [Span(run.start, run.end, CODE, digits[: len(digits) // 2])]
    if len(digits) <= 9 and len(last.digits) == 3 and not is_quantity(text, run):
        return [Span(last.start, last.end, CODE, last.digits)]
    return [Span(run.start, run.end, CODE, digits[-3:])] if 3 < len(run.groups) <= 7 else []


def _may_be_a_part(text: str, words: int, run: Run) -> bool:
    is_labelled = label_of(text, run.start, run.end) in (OTHER, DETAIL, PHONE)
    is_in_fours = len(run.groups) > 1 and all(len(group.digits) == 4 for group in run.groups)
    is_dictating = is_in_fours or words <= len(run.groups) + SHORT_TURN
    fewest = 1 if words == 1 else 2  # "One moment" is no digit.
    return (
        is_dictating
        and fewest <= len(run.digits) <= 12
        and not (is_labelled or is_quantity(text, run))
    )


def _misheard_cards(turns: Sequence[str], found: list[list[Span]]) -> list[tuple[int, Span]]:
    """Once a card has come up, whatever is as long as one, in one breath or turn after turn."""
    numbers: list[list[tuple[int, Run]]] = []
    has_come_up, last_part = False, -PARTS_APART - 1
    for at, text in enumerate(turns):
        if not (has_come_up := has_come_up or CARD in labels_in(text)):
            continue
        if "?" in text and labels_in(text) - {CARD}:
            last_part = -PARTS_APART - 1  # What follows answers another question.
        words, runs = len(text.split()), runs_in(text)
        for run in runs:
            if any(span.start < run.end and run.start < span.end for span in found[at]):
                continue
            if len(run.digits) >= SHORTEST_CARD:
                numbers.append([(at, run)])
                last_part = -PARTS_APART - 1
            elif _may_be_a_part(text, words, run):
                if at - last_part > PARTS_APART:
                    numbers.append([])
                numbers[-1].append((at, run))
                last_part = at
    return [
        (at, Span(run.start, run.end, CARD, run.digits))
        for parts in numbers
        if _is_as_long_as_a_card(parts)
        for at, run in parts
    ]


def _is_as_long_as_a_card(parts: Sequence[tuple[int, Run]]) -> bool:
    """A part that comes again was echoed, as a phone number is."""
    said = "".join(digits for digits, _ in groupby(run.digits for _, run in parts))
    return len(said) >= SHORTEST_CARD and (len(parts) > 1 or len(said) in LENGTHS[CARD])


def _is_paying(asked: Collection[str], found: Sequence[list[Span]]) -> bool:
    recent = (span.kind for spans in found[-AFTER_A_CARD:] for span in spans)
    return CARD in asked or CARD in recent


def _spans_of_whole(
    parts: list[tuple[int, Run]], wanted: Collection[str]
) -> list[tuple[int, Span]]:
    """Other numbers may come before the first part, and an expiry date and code after the last."""
    said = [(turn, run.digits) for turn, run in parts]
    for last in range(len(parts), 1, -1):
        for first in range(last - 1):
            if kind := _kind_of_whole(said[first:last], wanted):
                return [
                    (at, Span(run.start, run.end, kind, run.digits))
                    for at, run in parts[first:last]
                ]
        if said[last - 2][0] < said[-1][0]:
            break
    return []


def _kind_of_whole(parts: Sequence[tuple[int, str]], wanted: Collection[str]) -> str | None:
    """The other side may echo each part, so the parts of every second turn are tried too."""
    if len(parts) < 2:
        return None
    one_side = [part for part in parts if part[0] % 2 == parts[0][0] % 2]
    # Half a card with every digit said twice is as long as a card, and may pass for one.
    is_doubled = _DOUBLED.fullmatch(" ".join(digits for _, digits in parts))
    for some in (one_side,) if is_doubled else (parts, one_side):
        whole, sizes = "".join(digits for _, digits in some), [len(digits) for _, digits in some]
        if CARD in wanted and (is_card(whole) or (some is not parts and sizes == [4] * 4)):
            return CARD
        if NATIONAL_ID in wanted and sizes in ([3, 2, 4], [5, 4], [3, 6], [4, 4, 4], [1] * 9):
            return NATIONAL_ID
    return None


def _lettered_ids(text: str, asked: Collection[str]) -> Iterator[Span]:
    for found in _LETTERED_ID.finditer(text):
        label = label_of(text, *found.span())
        if label == NATIONAL_ID or (label is None and NATIONAL_ID in asked):
            yield Span(*found.span(), NATIONAL_ID, re.sub(r"\D", "", found[0]))


def _ids_by_shape(text: str) -> Iterator[Span]:
    for shape, kinds in _ID_SHAPES:
        for found in shape.finditer(text):
            is_valid = any(kind.is_valid(found[0]) for kind in kinds)
            if is_valid and label_of(text, *found.span()) not in (OTHER, PHONE):
                yield Span(*found.span(), NATIONAL_ID, re.sub(r"\W", "", found[0]))
