"""Ruling out in microseconds that a text holds a secret, since every imported call is tested."""

import re
from string import punctuation

from scoring.privacy.digits import NUMBER_WORDS
from scoring.speech.words import word_set

# Every label and key of a secret, in `labels`, has one of these words or one of these stems.
_CUES = frozenset(
    word.encode()
    for word in word_set(
        "visa amex tarjeta cartão carte carta cc ccnumber pan cvv cvc cv0 cvv0 cvc0 csc pin sin "
        "ssn nino itin tax taxid taxpayer nhs dni nie nif cpf bsn curp aadhar aadhaar passport "
        "pasaporte fiscale personnummer steuer steuerid licence license cryptogramme sicurezza "
        "prüfnummer sicherheitscode seguridad segurança sécurité sozialversicherungsnummer "
        "national nationalid"
    )
)
_STEMS = (b"card", b"kart", b"kaart", b"secur", b"social", b"the back", b"ssn'", b"digit code")
_SPELLED = ((b"c", b"v"), (b"s", b"n"))
_SIGNS = punctuation.encode()
_PLAIN = bytes.maketrans(b"123456789" + _SIGNS, b"0" * 9 + b" " * len(_SIGNS))
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_SEPARATORS = b" ,.-()\n" + bytes(range(128, 256))
_SPOKEN = frozenset(word.encode() for word in NUMBER_WORDS)
_NUMBERS = _SPOKEN | {b"0", b"00", b"000", b"0000", b"double", b"triple"}
_LETTERED = re.compile(rb"00[a-z]00[a-z]000[a-z]|000000[hm][a-z]{5}")


def may_hold_secrets(text: str) -> bool:
    raw = text.lower().encode(errors="ignore")
    zeros = raw.translate(_ZEROS)
    digits = zeros.translate(None, _SEPARATORS)
    words = raw.translate(_PLAIN).split()
    numbers = b"" if _SPOKEN.isdisjoint(words) else bytes(map(_NUMBERS.__contains__, words))
    if b"000" not in digits and b"\1\1" not in numbers and sum(numbers) + words.count(b"0") < 9:
        return False
    return (
        b"0" * 14 in digits
        or b"\1" * 4 in numbers
        or b"0-00-0000" in zeros
        or b".000-00" in zeros
        or not _CUES.isdisjoint(words)
        or any(map(raw.__contains__, _STEMS))
        or any(first in words and last in words for first, last in _SPELLED)
        or _LETTERED.search(zeros) is not None
    )
