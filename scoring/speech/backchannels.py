"""The sounds and small words by which a listener shows that they are listening."""

import re

from scoring.speech.words import unaccented

MAX_WORDS = 4

_PHRASES = (
    "yes|yeah|yea|yep|yup|ok|okay|right|alright|all right|sure|got it|gotcha|i see|of course",
    "good|great|fine|perfect|cool|nice|wow|exactly|correct|true|thanks|thank you|sounds good",
    "si|ya|vale|claro|bueno|bien|de acuerdo|entiendo|perfecto|gracias|exacto|aja",  # Spanish
    "oui|ouais|d accord|bon|tres bien|je vois|merci|voila|parfait|bien sur|euh",  # French
    "ja|genau|gut|klar|alles klar|ach so|stimmt|richtig|danke|verstehe",  # German
    "sim|ta|ta bom|certo|isso|entendi|pois|obrigad[oa]",  # Portuguese
    "va bene|bene|esatto|capisco|grazie|perfetto|gia",  # Italian
    "oke|precies|prima|goed|klopt|bedankt|jo|javisst|just det|okej|joo|niin",  # Dutch, Nordic
    "tak|dobrze|jasne|rozumiem|ano|da|igen|evet|tamam|peki|anladim",  # Central Europe, Turkish
    "да|ага|угу|так|хорошо|понятно|ясно|добре|ναι|ενταξει|כן|בסדר|نعم|ايوه|تمام|طيب|حسنا",
    "haan|han|ji|ach+a|theek hai|हा|जी|अचछा|ठीक ह|iya|oo|opo|vang|ครบ|คะ",
    "はい|ええ|うん|そう|そうですね|なるほど|嗯|对|對|好|好的|是|是的|哦|네|예|응|그래요",
)
_SOUND = r"[mh]{2,}|[aeou]+h+a?|u+m+|[ae]ham?|ehm|m?huh|[mu]?hum+|uhhuh"
_NOISE = re.compile(r"\[(?!keypad|[^\]]*removed)[^\]]{1,30}\]|\([^)]{1,30}\)")


_BACKCHANNEL = re.compile(rf"(?:(?:{unaccented('|'.join(_PHRASES))}|{_SOUND}) ){{0,{MAX_WORDS}}}")


def is_backchannel(text: str) -> bool:
    """Whether this says no more than "mm-hm". A cough or a laugh in brackets counts."""
    if len(text) > 60:
        return False
    words = re.findall(r"\w+", unaccented(_NOISE.sub(" ", text.lower())).replace("ı", "i"))
    said = "".join(f"{word} " for word in words)
    return said != "uh uh " and bool(_BACKCHANNEL.fullmatch(said))
