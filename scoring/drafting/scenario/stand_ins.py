"""Invented values. They are drawn in a fixed order, so none can be traced to what it replaces."""

import re
import string
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from itertools import chain, count, product
from random import Random

from scoring.drafting.scenario.forms import Detail, Replacement, name_parts, street_parts
from scoring.judges.local.details import PHONE_LENGTH
from scoring.speech.words import folded

_GIVEN = "Avery Rowan Emery Marlow Sasha Quinn Tatum Ellis Remy Arden Blair Corin Darcy Jules"
_FAMILY = "Ashdown Belmore Corvane Dunmarsh Elwick Farrowby Garnell Holwick Ivesley Jarrow Kelmore"
_STREETS = "Alderwick Birchmoor Cloverton Dovecote Elderby Fernwick Gorsefield Hazelmoor Inglewick"
_SYLLABLES = "bar cor dal fen gar hol kel lor mar nor pel ros tal ver wil"
MAX_DRAWS = 200


def _words(listed: str, ending: str) -> Iterator[str]:
    syllables = _SYLLABLES.split()
    made = ("".join(parts) for size in count(2) for parts in product(syllables, repeat=size))
    return chain(listed.split(), (f"{word}{ending}".title() for word in made))


class StandIns:
    def __init__(self, source: str, *, numeric_ids: bool = False) -> None:
        """No stand-in is a word or number that `source` holds."""
        self._source = folded(source)
        self._numeric_ids = numeric_ids
        self._random = Random(0)
        self._used: set[str] = set()
        self._chosen: dict[tuple[str, str], str] = {}
        self._given, self._family = _words(_GIVEN, "a"), _words(_FAMILY, "by")
        self._streets = _words(_STREETS, "wood")
        self._done: set[tuple[str, str]] = set()

    def for_all(self, details: Iterable[Detail]) -> list[Replacement]:
        """Names come first, and whole ones before parts, because ids and emails repeat them."""
        found = []
        for kind, value in sorted(details, key=lambda d: (d.kind != "name", " " not in d.value)):
            if (kind, folded(value)) not in self._done:
                self._done.add((kind, folded(value)))
                stand_in = getattr(self, f"_{kind}")(value)
                found.append(Replacement(kind=kind, original=value, stand_in=stand_in))
        return found

    def alias(self, word: str, name: str) -> Replacement:
        return Replacement(kind="name", original=word, stand_in=self._name(name))

    def _once(self, kind: str, value: str, draw: Callable[[], str]) -> str:
        """The same answer for the same value, and a new one for each other."""
        key = (kind, folded(value))
        if key not in self._chosen:
            for _ in range(MAX_DRAWS):
                plain = folded(drawn := draw())
                is_in_source = len(plain) > 3 and plain in self._source
                if plain not in self._used and plain != key[1] and not is_in_source:
                    break
            self._used.add(plain)
            self._chosen[key] = drawn
        return self._chosen[key]

    def _digits(self, digits: str) -> str:
        low = 10 ** (len(digits) - 1)
        return self._once("digits", digits, lambda: str(self._random.randrange(low, 10 * low)))

    def _name(self, name: str) -> str:
        return " ".join(
            self._once("name", part, (self._family if place else self._given).__next__)
            for place, part in enumerate(name_parts(name))
        )

    def _other(self, text: str) -> str:
        return self._id(text) if any(map(str.isdigit, text)) else self._name(text)

    def _phone(self, phone: str) -> str:
        """From 555-0100 to 555-0199, which are kept for fiction, while they last."""
        digits, tries = folded(phone), count()

        def line() -> str:
            first, last = (100, 200) if next(tries) < MAX_DRAWS / 2 else (200, 10_000)
            return f"{self._random.randrange(first, last):04}"

        national = f"202555{self._once('line', digits[-7:], line)}"
        new = list((digits[:-PHONE_LENGTH] + national)[-len(digits) :])
        return "".join(new.pop(0) if new and old.isalnum() else old for old in phone)

    def _email(self, email: str) -> str:
        mailbox = email.partition("@")[0].lower()
        names = [self._chosen.get(("name", word)) for word in re.findall(r"[a-z]+", mailbox)]
        words = ".".join(filter(None, names)).lower() or "caller"
        return self._once(
            "email", email, lambda: f"{words}{self._random.randrange(99)}@example.com"
        )

    def _address(self, street: str) -> str:
        number, name, ending = street_parts(street)
        new_name = self._once("street", name, self._streets.__next__)
        return " ".join(filter(None, (self._unit(number), new_name, ending or "Lane")))

    def _unit(self, unit: str) -> str:
        return re.sub(r"\d+", lambda found: self._digits(found[0]), unit)

    _zip = _unit

    def _id(self, identifier: str) -> str:
        """The same shape, so that the agent and its handlers take it for the same kind of id."""
        if self._numeric_ids and not identifier.isdecimal():
            return self._once("id", identifier, lambda: str(self._random.randrange(10**5, 10**6)))
        return re.sub(r"[^\W_]+", lambda found: self._id_part(found[0]), identifier)

    def _id_part(self, part: str) -> str:
        if part.isdecimal():
            return self._digits(part)
        if name := self._chosen.get(("name", folded(part))):
            return name.lower()
        if part.isalpha() and part.islower():  # The `card` of `card_4415`.
            return part
        if found := re.fullmatch(r"([A-Z]?)(\d+)", part):
            return found[1] + self._digits(found[2])

        def like(old: str) -> str:
            letters = string.ascii_uppercase if old.isupper() else string.ascii_lowercase
            return self._random.choice(string.digits if old.isdigit() else letters)

        return self._once("id", part, lambda: "".join(map(like, part)))

    def _birth_date(self, born: str) -> str:
        def draw() -> str:
            return str(date(1950, 1, 1) + timedelta(days=self._random.randrange(50 * 365)))

        return self._once("birth_date", born, draw)
