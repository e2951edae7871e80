"""Phone numbers and street addresses, as callers dictate them."""

from itertools import groupby

from scoring.speech.numbers import digits_of
from scoring.speech.words import word_set
from scoring.transcript import Sentence

PHONE_LENGTH = 10
STREET_WORDS = word_set(
    "street st lane ln road rd avenue ave drive dr court ct boulevard blvd way circle trail place "
    "parkway terrace cove loop"
)


def joined_digits(words: list[str]) -> list[str]:
    """The words, with each run of dictated or written digits made one: `five one two` is `512`."""
    joined: list[str] = []
    plain = (word.replace(".", "") if word[0].isdigit() else word for word in digits_of(words))
    for is_number, run in groupby(plain, key=str.isdigit):
        group = list(run)
        joined += ["".join(group)] if is_number else group
    return joined


def phone_numbers(sentences: list[Sentence]) -> list[str]:
    """Each full number in one turn, without a country code."""
    if not any(sentence.has_number for sentence in sentences):
        return []
    words = joined_digits([word for sentence in sentences for word in sentence.words])
    return [
        word[-PHONE_LENGTH:]
        for word in words
        if word.isdigit() and len(word.removeprefix("1")) == PHONE_LENGTH
    ]


def gives_address(sentence: Sentence) -> bool:
    if STREET_WORDS.isdisjoint(sentence.words):
        return False
    words = joined_digits(sentence.words)
    return any(
        word in STREET_WORDS
        and words[at - 1] not in ("the", "a", "to", "that", "this", "minute", "hour")
        and any(earlier.isdigit() for earlier in words[max(0, at - 4) : at - 1])
        for at, word in enumerate(words)
        if at > 1
    )
