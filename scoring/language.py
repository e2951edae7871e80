"""The language of a call."""

from functools import cache
from typing import Any

from scoring.call import Call, Speaker
from scoring.speech.words import word_set, words_of

SAMPLE_CHARACTERS = 1_500
FEWEST_LETTERS = 25
SURE = 0.6
ENGLISH_SHARE = 0.2

# Without the dialects and small languages that a short English or Spanish call is mistaken for.
_CANDIDATES = word_set(
    "af am ar bg bn ca cs da de el en es et fa fi fr gu he hi hr ht hu hy id it ja ka km kn ko lt "
    "lv ml mr ms ne nl no pa pl pt ro ru sk sl so sq sr sv sw ta te th tl tr uk ur vi zh"
)
_ENGLISH = word_set(
    "the you it that for my your can have with this are what not yes thanks thank would please "
    "and how need want there like"
)


def language_of(call: Call) -> str | None:
    """The two-letter code of what the caller spoke, or else the agent.

    Speech outranks the call's own tag, which is often only the language that the agent began in.
    """
    caller, agent = _sample(call, "caller"), _sample(call, "agent")
    heard = detected(caller) or detected(f"{caller} {agent}")
    return heard or (call.language or "").replace("_", "-").split("-")[0].lower() or None


def detected(text: str) -> str | None:
    """None if the text is too short or too mixed to tell."""
    words = words_of(text)
    # The identifier takes 75 MB, which an installation with only English calls need not spend.
    if sum(word in _ENGLISH for word in words) > ENGLISH_SHARE * len(words):
        return "en"
    letters = [character for character in text if character.isalpha()]
    if len(letters) < FEWEST_LETTERS and sum(ord(each) > 0x24F for each in letters) < 4:
        return None
    code, confidence = _identifier().classify(text.lower())
    return str(code) if confidence >= SURE else None


def _sample(call: Call, speaker: Speaker) -> str:
    said = (turn.text[:SAMPLE_CHARACTERS] for turn in call.turns[:60] if turn.speaker == speaker)
    return " ".join(said)[:SAMPLE_CHARACTERS]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages(sorted(_CANDIDATES.intersection(identifier.nb_classes)))
    return identifier
