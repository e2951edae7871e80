"""The language of a call."""

import pycld2

from scoring.call import Call, Speaker

SAMPLE_CHARACTERS = 1_500
ENOUGH_ALONE = 80
"""With fewer characters than this, the caller's side is too often taken for a neighbour's."""
ENOUGH_TO_GUESS = 40

# Mistaken for Spanish and Portuguese far more often than they are spoken to an agent.
_NEAR = {"gl": "es", "ia": "es", "oc": "es", "sco": "en"}


def language_of(call: Call) -> str | None:
    """The two-letter code of what the caller spoke, or else the agent.

    Speech outranks the call's own tag, which is often only the language that the agent began in.
    """
    caller, agent = _sample(call, "caller"), _sample(call, "agent")
    other_script = any(ord(letter) > 0x36F and letter.isalpha() for letter in caller)
    alone = other_script or len(caller) >= ENOUGH_ALONE
    heard = (detected(caller) if alone else None) or detected(f"{caller} {agent}")
    tagged = (call.language or "").replace("_", "-").split("-")[0].lower()
    return heard or tagged or detected(f"{caller} {agent}", guess=True)


def detected(text: str, *, guess: bool = False) -> str | None:
    """None if the text is too short or too mixed to tell."""
    if not text.isprintable():
        text = "".join(character if character.isprintable() else " " for character in text)
    guess = guess and len(text) >= ENOUGH_TO_GUESS
    is_reliable, _, ranked = pycld2.detect(text, isPlainText=True, bestEffort=guess)
    code = str(ranked[0][1]).split("-")[0]
    return _NEAR.get(code, code) if is_reliable and code != "un" else None


def _sample(call: Call, speaker: Speaker) -> str:
    said = (turn.text[:SAMPLE_CHARACTERS] for turn in call.turns[:60] if turn.speaker == speaker)
    return " ".join(said)[:SAMPLE_CHARACTERS]
