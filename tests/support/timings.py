"""Constructed calls whose speech is timed."""

from scoring.call import Call

ASKS = "I would like to move my visit to another day"
TELLS = "We have several openings on Tuesday and Wednesday."


def agent(*times, text=TELLS, **fields):
    """`times` are a start and an end, and more pairs if the speaker pauses."""
    speech = list(zip(times[::2], times[1::2], strict=True))
    return {"speaker": "agent", "text": text, "speech": speech, **fields}


def caller(*times, text=ASKS):
    return agent(*times, text=text, speaker="caller")


def timed(*turns, **fields):
    return Call(**{"id": "timed-1", "turns": turns} | fields)
