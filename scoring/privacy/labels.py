"""The words, and the keys in JSON, that say what sort of number is meant."""

import re
from functools import lru_cache

from scoring.formats.cells import snake

CARD, CODE, NATIONAL_ID, PHONE, OTHER = "card", "code", "id", "phone", "other"
DETAIL = "detail"
"""Says that a short number is no secret, but nothing against a card that follows it."""
NEAR = 70
"""Characters between a label and its number."""

_NUMBER = r"(?:\s*(?:numbers?|no\b\.?|ids?\b|codes?|ref\w*|#))"
_REFERENCES = (
    "order|booking|reservation|confirmation|tracking|reference|invoice|account|policy|claim|ticket"
    "|job|case|serial|member(?:ship)?|customer|item|product|parcel|shipment|transaction|meter"
    "|flight|room|loyalty|voucher|routing|pedido|reserva|commande"
)
_LABELS = {
    OTHER: (
        rf"(?:{_REFERENCES})(?:{_NUMBER}|(?=:?\s+(?:is\s+)?#?\d))"
        r"|(?:gift|loyalty|member(?:ship)?|library|sim|rewards?|insurance) card|imei|iccid"
        r"|(?:gate|door|alarm|lockbox|zip|post(?:al)?|area|promo|discount)\s?(?:security )?"
        r"(?:code|pin)|zip|bestellnummer"
    ),
    DETAIL: (
        r"expir\w+|address|birth|ending|ends (?:in|with)"
        r"|last (?:four|4)(?: digits)?(?: of (?:your|my|the) \w+)?"
    ),
    PHONE: r"(?:tele)?phone|mobile|cell|call(?:back| (?:me|you))|reach (?:me|you)|tel[eé]fono",
    CODE: (
        r"c[ .-]{0,2}v[ .-]{0,2}[vc]2?|cv2|csc|security (?:code|number|digits)|card verification"
        r"|(?:three|3)[ -]digit code"
        r"|(?-i:PIN)|(?:your|my|the|digit) pin|pin (?:number|code)"
        r"|(?:digits|code|numbers?) (?:on|from) the back(?: of (?:the|your|my) card)?"
        r"|c[oó]digo de segur\w+|code de sécurité|cryptogramme|sicherheitscode|prüfnummer"
        r"|codice di sicurezza"
    ),
    NATIONAL_ID: (
        r"social(?: (?:security|insurance)(?: number)?)?|s[ .-]{0,2}s[ .-]{0,2}n"
        r"|(?-i:SIN|NIE)|itin|aadhaa?r|nhs"
        r"|national (?:id|insurance|identity)\w*|tax(?:payer)? (?:id|file)\w*|passport|pasaporte"
        r"|driv\S+ licen[cs]e|dni|nif|cpf|bsn|curp|sécurité sociale|codice fiscale|personnummer"
        r"|steuer-?id\w*|sozialversicherungsnummer"
    ),
    CARD: r"card|visa|mastercard|amex|tarjeta|cartão|carte|\w*karte(?:nnummer)?|carta|kaart\w*",
}
_LABEL = re.compile(
    r"\b(?:" + "|".join(f"(?P<{kind}>{words})" for kind, words in _LABELS.items()) + r")(?!\w)",
    re.I,
)
_KEYS = {
    OTHER: (
        r"last_?(four|4)|gift|loyalty|zip|postal|amount|price|total|imei|iccid|expir|time|_at$"
        rf"|(^|_)({_REFERENCES})(_?(number|num|no|id|code|ref\w*)s?)?$"
    ),
    CODE: r"(^|_)(cv[vc]2?|cv2|csc|security_code|card_(code|pin|verification\w*))(_|$)|^pin$",
    NATIONAL_ID: (
        r"(^|_)(ssn|nino|itin|aadhaa?r|dni|nie|cpf|bsn|curp|social_(security|insurance)|tax_id"
        r"|national_(id|insurance)|nhs|passport|drivers?_licen[cs]e)(_?(number|num|no))?$"
    ),
    CARD: r"(^|_)(card|cc|pan)(_?(number|num|no))?$",
    PHONE: r"phone|mobile|caller|callback|(^|_)(to|from|tel|cell|contact)(_number)?$",
}


def labels_in(text: str) -> set[str]:
    return {found.lastgroup or OTHER for found in _LABEL.finditer(text)}


def label_of(text: str, start: int, end: int, *, since: int = 0) -> str | None:
    """The nearest before this stretch and after `since`, or one that follows as in "123 is the"."""
    before = list(_LABEL.finditer(text, max(since, start - NEAR), start + 3))
    if before:
        return before[-1].lastgroup
    link = re.match(r",? (?:is|that['’]s|for) (?:the|my) ", text[end : end + 16])
    after = link and _LABEL.match(text, end + link.end())
    return after.lastgroup if after else None


@lru_cache(maxsize=4096)
def label_of_key(key: str) -> str | None:
    return next((kind for kind, keys in _KEYS.items() if re.search(keys, snake(key))), None)
