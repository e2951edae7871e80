"""Other ways for a caller to say the same thing. None adds a request, a time or a detail."""

import re
from collections.abc import Callable
from random import Random

from scoring.speech.words import words_of
from scoring.typed_values import DAY_NAMES

SPEAKS = "speaks_"
VARIATIONS = {
    "terse": "Terse",
    "rambling": "Rambling",
    "angry": "Angry",
    "changes_mind": "Changes their mind",
    "misheard": "A name or number is misheard",
    f"{SPEAKS}spanish": "Speaks Spanish",
}
"""Any language may follow `speaks_`."""
NAME = (
    rf"^({'|'.join(it for it in VARIATIONS if not it.startswith(SPEAKS))}|{SPEAKS}[a-z]{{3,20}})$"
)

_DIRECTIONS = {
    "terse": "Use as few words as possible, with no greeting or politeness.",
    "rambling": "Bury what matters among asides about your day, which ask for nothing.",
    "angry": "Be irritable and blunt. Never ask for a person or a refund, or threaten to leave.",
    "changes_mind": "Once, start to ask for something else, and take it back in the same turn.",
}
_PLEASANTRIES = (
    "no nope okay alright all right great perfect good sounds wonderful that is it will be thanks "
    "thank you so very much bye goodbye nothing else have a nice day night too see then for your "
    "the help i am we are set appreciate everything take care"
)
_POLITENESS = re.compile(
    r"^(hi|hello|hey|good (morning|afternoon|evening))( there)?\b[,.!]*"
    r"|,? *\b(please|thanks|thank you)(?=[,.!?]|$)"
    r"|\b(i(['’]d| would) like to|i (need|want) to|i['’]m calling to)\b",
    re.I,
)
_ASIDES = (
    "Sorry, the dog keeps barking at the neighbour's cat.",
    "My sister was going to ring you, but you know how she is.",
    "I had it all written on an envelope, and of course that has gone missing.",
    "Bear with me, I've been meaning to do this for ages.",
    "I was in the middle of making soup, my mother's recipe, lovely stuff.",
    "It's been that kind of year, honestly, what with the garden and everything.",
)
_GRUMBLES = (
    "This is ridiculous.",
    "Honestly, I am fed up.",
    "Oh, for goodness' sake.",
    "Why is this so difficult.",
    "Unbelievable.",
)
_DAYS = tuple(map(str.title, DAY_NAMES))
_DAY = re.compile(rf"\b({'|'.join(_DAYS)})\b")
_SECOND_THOUGHTS = (
    "Actually, maybe I'll leave it. Oh, I've changed my mind, I do want to go ahead.",
    "I was going to say forget it, but I've changed my mind.",
)


def is_pleasantry(line: str) -> bool:
    """A silence is one too."""
    return set(words_of(line)) <= set(_PLEASANTRIES.split())


def title(variation: str) -> str:
    return VARIATIONS.get(variation) or f"Speaks {variation.removeprefix(SPEAKS).title()}"


def direction(variation: str) -> str:
    """For a model that plays the caller."""
    if variation.startswith(SPEAKS):
        language = variation.removeprefix(SPEAKS).title()
        return f"Speak only {language}. Keep names, addresses and numbers exactly as they are."
    return _DIRECTIONS[variation]


def terse(line: str) -> str:
    short = " ".join(_POLITENESS.sub("", line).split()).lstrip(",.!? ")
    return short[0].upper() + short[1:] if words_of(short) and short != line else line


def manner(variation: str, random: Random, script: str) -> Callable[[str], str]:
    """What rewrites each line of one English call. `script` is all that it is sure to hold."""
    is_decided = False

    def with_second_thoughts(line: str) -> str:
        # Taken back within the turn: an agent that acted on it in between would have done right.
        nonlocal is_decided
        day = _DAY.search(line)
        if is_decided or (not day and _DAY.search(script)):
            return line
        is_decided = True
        if not day:
            return f"{random.choice(_SECOND_THOUGHTS)} {line}"
        other = random.choice([each for each in _DAYS if each not in script + line] or _DAYS)
        return f"I was thinking of {other}, but I've changed my mind. {line}"

    rewrite: dict[str, Callable[[str], str]] = {
        "terse": terse,
        "rambling": lambda line: f" {line} ".join(random.sample(_ASIDES, 2)),
        "angry": lambda line: f"{random.choice(_GRUMBLES)} {line}",
        "changes_mind": with_second_thoughts,
    }
    return lambda line: line if is_pleasantry(line) else rewrite[variation](line)
