"""Speech under labels such as "AI", "Maria" or "Speaker 1", and which of them is the agent.

The guess is whoever talks most like someone at a desk, or else whoever spoke first, and is kept in
`metadata.guessed_agent`. A third speaker is unread.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from scoring.call import OVERLAP_S, Span, Speaker, speech_spans
from scoring.errors import InputError, printable
from scoring.fingerprint import fingerprint
from scoring.formats.builder import CallBuilder
from scoring.formats.cells import snake
from scoring.formats.payload import span_of, wait_ms
from scoring.formats.words import role_of

GUESSED = "guessed_agent"
LABELS = "speakers"
"""Keys of a call's metadata: the label that was taken for the agent, and all of the labels."""

_SIDES: dict[str, Speaker] = {
    **dict.fromkeys(("robot", "custom_bot", "ai_assistant", "receptionist", "ia"), "agent"),
    **dict.fromkeys(("agente", "asistente", "assistente"), "agent"),
    **dict.fromkeys(("patient", "guest", "callee", "usuario", "usuário", "cliente"), "caller"),
}
_SERVING = re.compile(
    r"for calling|(can|may) i (help|assist|have your|get your)|anything else"
    r"|ve reached|calling (from|on behalf)|your (appointment|booking|reservation|order|account)"
    r"|por llamar|puedo ayudar|algo más|su cita",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Speech:
    label: str
    text: str
    start: float | None = None
    end: float | None = None
    words: tuple[Span, ...] | None = None


def side_of(label: str) -> Speaker | None:
    role = role_of(label)
    return _SIDES.get(snake(label)) if role is None or role == "system" else role


def add_speech(
    draft: CallBuilder,
    speech: Sequence[Speech],
    agent_speaker: str = "",
    *,
    joins: bool = False,
    has_channels: bool = False,
) -> None:
    """`joins` makes one turn of a speaker's run, for sources that cut speech at every pause."""
    speech = [piece for piece in speech if piece.text.strip()]
    sides, last = _sides(draft, speech, agent_speaker), None
    changes = [(one, other) for one, other in pairwise(speech) if one.label != other.label]
    # A caption that holds both speakers does not say when either spoke.
    shared = {_times(one) for one, other in changes if _times(one) == _times(other)}
    heard: dict[int, list[Span]] = defaultdict(list)
    for piece in speech:
        if (side := sides.get(piece.label)) is None:
            whose = "a third speaker" if piece.label else "no named speaker"
            draft.miss(f"speech of {whose}", "unknown")
            continue
        if joins and last and last.label == piece.label:
            draft.turns[-1]["text"] += f" {piece.text.strip()}"
        else:
            is_reply = side == "agent" and draft.last_speaker == "caller"
            waited = wait_ms(last.end, piece.start) if last and is_reply else None
            draft.say(side, piece.text, at_s=piece.start, latency_ms=waited)
        if _times(piece) not in shared:
            heard[len(draft.turns) - 1] += piece.words or span_of(*_times(piece)) or ()
        last = piece
    for index, spans in heard.items():
        draft.turns[index]["speech"] = speech_spans(spans)
    overlap = any(_overlap(one, other) for one, other in changes if _times(one) not in shared)
    if any(heard.values()) and not (has_channels or overlap):
        draft.details["one_channel"] = True


def _times(piece: Speech) -> tuple[float | None, float | None]:
    return piece.start, piece.end


def _overlap(one: Speech, other: Speech) -> bool:
    """A source that shows one overlap would have shown the others."""
    return other.start is not None and (one.end or 0) - other.start >= OVERLAP_S


def _sides(draft: CallBuilder, speech: Sequence[Speech], agent_speaker: str) -> dict[str, Speaker]:
    sizes: Counter[str] = Counter()
    for piece in speech:
        sizes[piece.label] += len(piece.text)
    if speech and not any(sizes):
        raise InputError(
            "the transcript does not say who spoke. Transcribe it again with speaker labels"
        )
    sides = {label: side for label in sizes if (side := side_of(label))}
    others = [label for label, _ in sizes.most_common() if label and label not in sides]
    lacking = [side for side in ("agent", "caller") if side not in sides.values()]
    if not others or not lacking:
        return sides
    if len(lacking) == 1:
        return sides | {others[0]: "agent" if lacking == ["agent"] else "caller"}

    labels = [label for label in sizes if label]
    agent = _named(labels, agent_speaker) or guess_agent(speech, others[:2])
    draft.metadata[LABELS] = labels[:10]
    if not agent_speaker:
        draft.metadata[GUESSED] = agent
    # Named by the labels, so that it is still the same call when the guess is corrected.
    draft.details["id"] = f"log-{fingerprint([(piece.label, piece.text) for piece in speech])}"
    caller = next((label for label in others if label != agent), None)
    return {agent: "agent", caller: "caller"} if caller else {agent: "agent"}


def _named(labels: list[str], agent_speaker: str) -> str | None:
    def bare(label: str) -> str:
        return re.sub(r"^(speaker|spk|channel)_?", "", snake(label))

    found = next((label for label in labels if bare(label) == bare(agent_speaker)), None)
    if agent_speaker and found is None:
        known = printable(", ".join(labels[:10])[:200])
        raise InputError(f"no speaker is called {agent_speaker!r}. The speakers are {known}")
    return found if agent_speaker else None


def guess_agent(speech: Sequence[Speech], labels: list[str]) -> str:
    """Whoever talks most like someone at a desk, or else whoever spoke first."""
    serving = {piece.label: 0 for piece in speech if piece.label in labels}
    for piece in speech:
        if piece.label in serving:
            serving[piece.label] += len(_SERVING.findall(piece.text))
    return max(serving, key=serving.__getitem__)
