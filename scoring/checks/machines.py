"""Calls that no person answered: a voicemail greeting, or a phone menu."""

import re
from typing import Literal

from scoring.speech.cues import Cues
from scoring.transcript import Sentence, Transcript

Machine = Literal["voicemail", "phone_menu"]

OPENING_TURNS = 3
"""Of the other side's. A machine has given itself away by then."""

_KEYS = "0/1/2/3/4/5/6/7/8/9/zero/one/two/three/four/five/six/seven/eight/nine/star/pound/hash"
_CUES: dict[Machine, Cues] = {
    "voicemail": Cues(
        [
            "after/at the tone/beep",
            "^ please/just (do) leave/record ... message/name",
            "leave/record your (brief) message/name",
            "leave me/us a (brief/short) message",
            "leave a (brief/short/detailed) message and",
            "you have reached ... voicemail/mailbox",
            "forwarded to ... voicemail/voice",
            "mailbox ... full/set",
            "can not come/get to the phone",
            "not/unable (able/available) (to) take/answer your call",
            "number/person/subscriber/customer you ... dialed/dialled/calling/called/trying",
            "después/despues del/de (la) tono/señal",
            "deje/deja/grabe su/tu/un mensaje",
            "buzón/buzon de voz",
            "après le bip/signal",
            "sur la/le messagerie/répondeur",
            "nach dem signalton/ton/piepton",
            "após/depois o/do sinal",
            "deixe (a/o) sua/seu/uma mensagem/recado",
        ]
    ),
    "phone_menu": Cues(
        [
            f"press/dial/select {_KEYS} for/to/now",
            f"^ for/to/if ... ... press/dial {_KEYS}",
            "menu (options) has/have changed",
            "know ... extension",
            "your call is (very) important/being",
            "next available agent/representative/operator",
            "^ para ... ... marque/pulse/presione/oprima/digite/tecle/pressione",
            "^ pour ... ... tapez/appuyez/composez",
            "drücken sie (bitte) die",
        ]
    ),
}
_REPORTED = Cues(
    [
        "it/machine/recording/message/menu said/says/told/kept",
        "i (had/have/tried/was/just) (to/told) (to) press/pressed/left/leave/got",
        "can/could/should/do/shall i",
    ]
)
_STOCK = Cues(
    [
        "goodbye/bye/beep/adiós",
        "please hold/wait/stay/try/hang/enter/make",
        "not receive/recognize/recognise ... entry/selection/response/input",
        "invalid entry/selection/option",
        "message ... recorded/sent/saved",
        "thank you for calling/holding",
    ]
)
_ENDINGS: dict[Machine, str] = {
    "voicemail": "voicemail|machine_detected|answering.machine",
    "phone_menu": "ivr_reached",
}


def machine_in(end_reason: str | None) -> Machine | None:
    """As the platform itself reported it."""
    words = (end_reason or "").lower()
    return next((kind for kind, pattern in _ENDINGS.items() if re.search(pattern, words)), None)


def machine_heard(transcript: Transcript) -> Machine | None:
    """None if a person came on the line afterwards."""
    if transcript.call.direction == "inbound":
        return None
    turns = [said for said in transcript.by_turn.values() if said and said[0].speaker == "caller"]
    kinds = (_kind(said) for said in turns[:OPENING_TURNS])
    kind = next(filter(None, kinds), None)
    if kind is None:
        return None
    first = next(place for place, said in enumerate(turns) if _kind(said))
    rest = (said for said in turns[first:] if not (_kind(said) or _STOCK.among(said)))
    return None if any(rest) else kind


def _kind(turn: list[Sentence]) -> Machine | None:
    kind = next((kind for kind, cues in _CUES.items() if cues.among(turn)), None)
    return None if kind is None or _REPORTED.among(turn) else kind
