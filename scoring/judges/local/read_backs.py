"""A name or a number that the agent read back differently from how the caller gave it."""

import re
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from scoring.judges.local.details import STREET_WORDS, joined_digits
from scoring.judges.local.dialogue import Dialogue
from scoring.speech.cues import Cues
from scoring.speech.words import word_set, words_of
from scoring.transcript import Sentence, any_says
from scoring.typed_values import MONTH_NAMES
from scoring.verdict import Event

LONG_NUMBER = 5
"""A shorter one may be a time or a price, unless something says what it is."""
ALIKE = 0.55
SAME_NUMBER = 0.7

_LABELLED = Cues(["number/zip/postcode/code/digits/ending/ends/born/birth/extension/reference/id"])
_UNITS = word_set("am pm a p oclock dollars euros pounds cents percent % minutes miles points")
_CAPITALISED = r"[A-ZÀ-Þ][a-zß-ÿ][\w'’-]*"
_NAME = rf"({_CAPITALISED}(?: {_CAPITALISED}){{0,2}})"
_INTRODUCED = re.compile(
    rf"(?i:name is|name's|this is|under|me llamo|nombre es|m'appelle|name ist|nome é) {_NAME}"
)
_ANSWERED = re.compile(
    rf"^(?i:(?:yes|yeah|sure|okay|um|uh)[,.]? )?(?i:it's |i'm )?{_NAME}(?:[,.]|$)"
)
_ASKS_A_NAME = Cues(["your/what/whose (full/first/last) name", "who (am) (i/is) speaking/calling"])
_ADDRESSED = re.compile(
    r"(?i:\b(?:thanks|thank you|hi|hello|okay|great|got it|mrs?|ms|miss|is that|that's|i have"
    rf"|name is|name as|under|gracias|señora?|merci|danke|obrigad[oa]))[,.]? (?={_NAME})"
)
_SOUNDS = (
    *(("ph", "f"), ("chr", "kr"), ("ck|q|c(?![eiyh])", "k"), ("c(?=[eiy])|z", "s"), ("v", "f")),
    *(("(?<=.)[hw]", ""), ("[aeiouy]+$", ""), ("[aeiouy]+", "a"), (r"(.)\1", r"\1")),
)


class Slip(NamedTuple):
    given: str
    heard: str
    sentence: Sentence


def wrong_read_backs(dialogue: Dialogue, corrected: Collection[int]) -> Iterator[Event]:
    """`corrected`: the turns that a finding about the caller's correction already cites."""
    said_before: set[str] = set()
    for turn, given in dialogue.by_turn.items():
        said_before.update(*map(_tokens, given))
        if not given or given[0].speaker != "caller" or not (reply := dialogue.reply_to(turn)):
            continue
        prompt = dialogue.prompt_of(turn)
        for slip in (*_numbers(prompt, given, reply), *_names(prompt, given, reply)):
            is_new = slip.heard.lower() not in said_before and not _is_recorded(dialogue, slip)
            if is_new and slip.sentence.turn not in corrected:
                yield _event(dialogue, slip, turn)
                break


def _event(dialogue: Dialogue, slip: Slip, turn: int) -> Event:
    answer = dialogue.reply_to(slip.sentence.turn)
    insists = answer and not answer[0].agrees and slip.given.lower() in _all_tokens(answer)
    if insists or (answer and answer[0].words[0] in ("no", "nope", "non", "nein", "não")):
        reason = "The caller had to correct the agent."
        return answer[0].event("caller_corrects", reason, [slip.sentence.turn])
    reason = f"The caller said {slip.given}, and the agent read back {slip.heard}."
    return slip.sentence.event("wrong_read_back", reason, [turn])


def _is_recorded(dialogue: Dialogue, slip: Slip) -> bool:
    """What the agent found in a record or its instructions is not something that it misheard."""
    heard, call = slip.heard.lower(), dialogue.call
    uses = [use for use in dialogue.records.uses if use.after_turn < slip.sentence.turn]
    if heard in _squeezed([use.arguments for use in uses]):
        return False
    known = [use.result for use in uses], dialogue.records.instructions, call.variables, call.caller
    return heard in _squeezed(known)


def _squeezed(value: object) -> str:
    return re.sub(r"[-. ()]", "", str(value).lower())


def _tokens(sentence: Sentence) -> list[str]:
    return joined_digits(sentence.figures) if sentence.has_number else sentence.words


def _all_tokens(sentences: list[Sentence]) -> list[str]:
    return [token for sentence in sentences for token in _tokens(sentence)]


def _numbers(
    prompt: list[Sentence], given: list[Sentence], reply: list[Sentence]
) -> Iterator[Slip]:
    if not any(sentence.has_number for sentence in given):
        return
    is_labelled = bool(any_says([*prompt[-1:], *given, *reply], _LABELLED))
    heard = [(*one, said) for said in reply for one in _figures(said, is_labelled=is_labelled)]
    # In pieces, a long number may run into the next one, or have words between its groups.
    all_heard = "".join(filter(str.isdigit, _all_tokens(reply)))
    for number, street in (
        one for said in given for one in _figures(said, is_labelled=is_labelled)
    ):
        if number in _all_tokens(reply) or (len(number) >= LONG_NUMBER and number in all_heard):
            continue
        for other, other_street, sentence in heard:
            if (street and street == other_street) or _is_near(number, other):
                yield Slip(number, other, sentence)


def _figures(sentence: Sentence, *, is_labelled: bool) -> Iterator[tuple[str, str]]:
    """Each number or code that names something, with its street if it is a house's."""
    tokens = _tokens(sentence) if sentence.has_number else []
    for place, token in enumerate(tokens):
        after = tokens[place + 1 : place + 4]
        if sum(map(str.isdigit, token)) < 2 or not token.isalnum():
            continue
        if not _UNITS.isdisjoint(after[:1]) or tokens[place - 1 : place] in (["$"], ["€"], ["£"]):
            continue
        if place and tokens[place - 1] in MONTH_NAMES and token[-4:-2] == "20":
            continue  # A day in this century, for which the agent may well offer another.
        if token.isdigit() and not STREET_WORDS.isdisjoint(after[1:]):
            yield token, after[0]
        elif len(token) >= LONG_NUMBER or (is_labelled and len(token) == LONG_NUMBER - 1):
            yield token, ""


def _is_near(one: str, other: str) -> bool:
    if one in other or other in one or abs(len(one) - len(other)) > (len(one) > LONG_NUMBER):
        return False
    return SequenceMatcher(None, one[:40], other[:40], autojunk=False).ratio() >= SAME_NUMBER


def _names(prompt: list[Sentence], given: list[Sentence], reply: list[Sentence]) -> Iterator[Slip]:
    found = [match for said in given for match in _INTRODUCED.findall(said.text)]
    if not found and any_says(prompt[-2:], _ASKS_A_NAME):
        found = _ANSWERED.findall(given[0].text)
    names = [name for match in found for name in match.split()]
    # A name that was spelled out is read back as it was spelled, and not as it was transcribed.
    if not names or any(_is_spelled(said) for said in given):
        return
    for sentence in reply:
        for heard in (match.split() for match in _ADDRESSED.findall(sentence.text)):
            right = {name for name in names if any(_sound(name) == _sound(one) for one in heard)}
            for place, one in enumerate(heard):
                for name in (name for name in names if name not in right):
                    takes_its_place = right and len(heard) == len(names) and names[place] == name
                    is_short = name.startswith(one.rstrip("iey")) or one.startswith(name)
                    alike = SequenceMatcher(None, name, one).ratio() >= ALIKE
                    is_other = all(_sound(one) != _sound(known) for known in names)
                    if (alike or takes_its_place) and is_other and not is_short:
                        yield Slip(name, one, sentence)


def _is_spelled(sentence: Sentence) -> bool:
    runs = groupby(sentence.words, key=lambda word: len(word) == 1 and word.isalpha())
    return any(is_letter and len(list(run)) >= 3 for is_letter, run in runs)


def _sound(name: str) -> str:
    """Jon and John, or Catherine and Kathryn, differ only on paper."""
    sound = "".join(words_of(name)[:1])
    for pattern, replacement in _SOUNDS:
        sound = re.sub(pattern, replacement, sound)
    return sound[:1] + sound[1:].replace("a", "") if len(sound) > 4 else sound
