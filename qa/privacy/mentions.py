"""Finding a caller's number, or the ids of their calls, in any text."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from scoring.phones import is_phone, national_digits, same_number

SHORTEST_SOUGHT = 7
"""A shorter name or id would be found by chance in text that is about someone else."""
# A pattern holds up every thread of the process while it runs, so it is given little at a time.
_STRETCH, _OVERLAP = 50_000, 300
_GAP = r"[\s().-]{0,3}"
_WORD = re.compile(r"[\w-]+")
_BEGINNING = re.compile(rf"\+?(?:\d{_GAP})*$")
_LONGEST_BEGINNING = 24


class Mention:
    """Costs the same to look for whether the caller has one call or thousands."""

    def __init__(
        self, caller: str, countries: Collection[str | None], ids: Iterable[str] = ()
    ) -> None:
        self._caller, self._countries = caller, countries
        ending = national_digits(caller)[-SHORTEST_SOUGHT:] if is_phone(caller) else ""
        self._ending = re.compile(_GAP.join(ending) + r"(?!\d)") if ending else None
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for name in {*ids} if ending else {caller, *ids}:
            if len(name) >= SHORTEST_SOUGHT and (words := _WORD.findall(name)):
                self._by_word[max(words, key=len)].append(name)

    def is_in(self, text: str) -> bool:
        stretches = (text[at : at + _STRETCH + _OVERLAP] for at in range(0, len(text), _STRETCH))
        return any(self._has_name(part) or self._has_number(part) for part in stretches)

    def _has_name(self, text: str) -> bool:
        words = self._by_word.keys() & _WORD.findall(text) if self._by_word else ()
        return any(
            re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text)
            for word in words
            for name in self._by_word[word]
        )

    def _has_number(self, text: str) -> bool:
        return any(
            same_number(self._caller, number, country)
            for number in self._numbers_that_end_alike(text.replace("%2B", "+"))
            for country in self._countries
        )

    def _numbers_that_end_alike(self, text: str) -> Iterator[str]:
        for found in self._ending.finditer(text) if self._ending else ():
            before = text[max(0, found.start() - _LONGEST_BEGINNING) : found.start()]
            beginning = _BEGINNING.search(before)
            yield (beginning[0] if beginning else "") + found[0]
