"""Numbers, money, days and hours of other languages, put the English way.

The rules that compare speech with records are then written once.
"""

import re
from functools import cache

from text_to_num import alpha2digit

from scoring.speech.words import words_of
from scoring.typed_values import DAY_NAMES, MONTH_NAMES

LANGUAGES = ("en", "es", "fr", "de", "pt")

_CALENDAR = {
    "es": "lunes martes mi[eé]rcoles jueves viernes s[aá]bados? domingos? enero febrero marzo "
    "abril mayo junio julio agosto sep?tiembre octubre noviembre diciembre",
    "fr": "lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai "
    "juin juillet août septembre octobre novembre décembre",
    "de": "montags? dienstags? mittwochs? donnerstags? freitags? samstags? sonntags? januar "
    "februar märz april mai juni juli august september oktober november dezember",
    "pt": "segunda-feira terça(?:-feira)? quarta-feira quinta-feira sexta(?:-feira)? sábado "
    "domingo janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro "
    "dezembro",
}
# Applied in order, once numbers are digits.
_PHRASES = {
    "es": {
        r"a la una": "a las 1",
        r"(las? \d+) y media": r"\1:30",
        r"(las? \d+) y cuarto": r"\1:15",
        r"(las? \d+) y (\d\d)": r"\1:\2",
        r"(\d+) de la mañana": r"\1 am",
        r"(\d+) de la (?:tarde|noche)": r"\1 pm",
        r"(?:por|en) la mañana": "morning",
        r"(?:por|en) la tarde": "afternoon",
        r"(?:a|para) las? (\d+)(?![:\d]| [ap]m)": r"at \1 oclock",
        r"esta mañana|hoy": "today",
        r"pasado mañana": "day after tomorrow",
        r"mañana": "tomorrow",
        r"d[oó]lar(?:es)?": "dollars",
        r"libras": "pounds",
        r"por ciento|por 100": "percent",
    },
    "fr": {
        r"(\d+) ?h(?:eures?)? ?(\d\d)": r"\1:\2",
        r"à (\d+) ?h(?:eures?)?": r"at \1:00",
        r"aujourd['’]hui": "today",
        r"après-demain": "day after tomorrow",
        r"demain": "tomorrow",
    },
    "de": {
        r"(\d+) uhr (\d\d)": r"\1:\2",
        r"(?<!:)(\d+) uhr": r"\1:00",
        r"heute(?: morgen)?": "today",
        r"übermorgen": "day after tomorrow",
        r"(?<!guten )morgen": "tomorrow",
    },
    "pt": {
        r"(\d+)h(\d\d)": r"\1:\2",
        r"às (\d+)(?:h| horas)?(?![:\d])": r"at \1:00",
        r"hoje": "today",
        r"depois de amanhã": "day after tomorrow",
        r"amanhã": "tomorrow",
        r"dólar(?:es)?": "dollars",
    },
}
_DAY_FIRST = re.compile(rf"\b(\d\d?)(?:\.|er|º| de)? ({'|'.join(MONTH_NAMES)})\b")
_THOUSANDS = re.compile(r"(?<=\d)[.\u00a0\u202f](?=\d{3}(?!\d))")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?(?!\d))")


def words_in(text: str, language: str | None) -> list[str]:
    """`el 5 de enero a las nueve` gives `el january 5 at 9 oclock`. Other words stay as said."""
    if language not in _PHRASES:
        return words_of(text)
    text = _DECIMAL_COMMA.sub(".", _THOUSANDS.sub("", text.lower()))
    text = alpha2digit(text, language, threshold=2)
    for pattern, english in _substitutions(language):
        text = pattern.sub(english, text)
    return words_of(_DAY_FIRST.sub(r"\2 \1", text))


@cache
def _substitutions(language: str) -> list[tuple[re.Pattern[str], str]]:
    calendar = zip(_CALENDAR[language].split(), (*DAY_NAMES, *MONTH_NAMES), strict=True)
    pairs = (*_PHRASES[language].items(), *calendar)
    return [(re.compile(rf"\b(?:{pattern})\b"), english) for pattern, english in pairs]
