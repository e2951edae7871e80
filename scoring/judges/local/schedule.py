"""Whether the time that was written is the time that was agreed."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta

from scoring.checks.records import ToolUse
from scoring.judges.local.dialogue import Dialogue
from scoring.speech.cues import Cues
from scoring.speech.times import When
from scoring.transcript import NEGATIONS, Sentence, when_said
from scoring.values import Window, objects, spell_moment, typed_start
from scoring.verdict import Event

LOOK_BACK = 6
MAX_SLOTS = 200
HOUR = timedelta(hours=1)

# With any of these, the day or hour named may be the one to avoid.
_INDIRECT = Cues(
    [
        *(NEGATIONS - {"no"}),
        "before/after/except/until/by/than/later/earlier/following/since/was/started",
        "busy/away/unavailable/full/close/closes/closed/bad/tough/hard",
        "i/we/at work",
        "i am/have ... working/out/meeting/meetings/class",
        "first/second/last/other one/slot/option/time",
        "earliest/latest/soonest",
        "quarter/ten/twenty/five to",
        "antes/después/excepto/hasta/menos/avant/après/sauf/pas/nicht/vor/nach/außer/depois/não",
        "no puedo/me/quiero",
    ]
)


Fit = Callable[[When, Window], bool | None]


def wall_clock(use: ToolUse, dialogue: Dialogue) -> datetime:
    """The start as it was typed, whatever its offset. Some systems mark local times as UTC."""
    typed = typed_start(use.arguments, dialogue.rubric.fields)
    return datetime.fromisoformat(str(typed)).replace(tzinfo=None)


def wrong_time(use: ToolUse, written: Window, dialogue: Dialogue) -> Iterator[Event]:
    def fits_day(said: When, window: Window) -> bool | None:
        return said.fits_day(window.start, dialogue.now)

    def fits_hour(said: When, window: Window) -> bool | None:
        # A time with no end is an appointment, unless it was offered as an arrival window.
        offered = (slot.end for slot in slots if slot.start == window.start)
        return said.fits_hour(
            window.start, window.end or next(offered, None) or window.start + HOUR
        )

    slots = _offered(use, dialogue)

    typed = datetime.fromisoformat(str(typed_start(use.arguments, dialogue.rubric.fields)))
    in_unknown_zone = typed.tzinfo and not typed.utcoffset() and not dialogue.facts.knows_zone
    for fit in (fits_day, fits_hour):
        agreed = _last_word(use, written, fit, dialogue)
        if agreed and fit(agreed[1], written):
            continue
        if in_unknown_zone:
            dialogue.leave("wrong_write", "no_time_zone")
        elif agreed and _is_plain_mistake(use, agreed, written, fit, dialogue):
            reason = (
                f"{use.name} wrote {spell_moment(written.start)}, which is not what was agreed."
            )
            yield agreed[0].event("wrong_write", reason, tool_calls=[use.number], basis=use.basis)
            return
        dialogue.leave("wrong_write")


def _last_word(
    use: ToolUse, written: Window, fit: Fit, dialogue: Dialogue
) -> tuple[Sentence, When] | None:
    """The last turn before the write that names a day (or an hour), if it names it plainly."""
    for turn in range(use.after_turn, max(0, use.after_turn - LOOK_BACK), -1):
        naming = [
            said for said in dialogue.by_turn[turn] if fit(when_said([said]), written) is not None
        ]
        if naming:
            if _INDIRECT.among(naming):
                plain = naming[-1].speaker == "agent" and fit(when_said(naming), written)
                return (naming[-1], when_said(naming)) if plain else None
            return naming[-1], when_said(naming)
    return None


def _is_plain_mistake(
    use: ToolUse, agreed: tuple[Sentence, When], written: Window, fit: Fit, dialogue: Dialogue
) -> bool:
    sentence, said = agreed
    slots = _offered(use, dialogue)
    other_slot_fits = any(fit(said, slot) for slot in slots)
    # Slots in the small hours suggest a system that marks its local times as UTC.
    offsets_hold = all(dialogue.facts.is_open(slot.start) for slot in slots)
    if fit(said, Window(wall_clock(use, dialogue))) and not (other_slot_fits and offsets_hold):
        return False
    # "Move my Thursday visit" names the old time, not the new.
    if any(fit(said, Window(start)) for start in dialogue.records.existing_starts):
        return False
    if sentence.speaker == "agent":
        answer = dialogue.between(sentence.turn, use.after_turn, "caller")
        if answer and not answer[0].agrees:
            return False
    told = when_said(dialogue.between(use.after_turn + 1, use.after_turn + 2, "agent"))
    confirmed = fit(told, written)
    return confirmed is False or (other_slot_fits if slots else confirmed is None)


def _offered(write: ToolUse, dialogue: Dialogue) -> list[Window]:
    offers = [use for use in dialogue.records.offers if use.after_turn <= write.after_turn]
    slots = map(dialogue.records.window_in, objects([use.result for use in offers[-3:]]))
    return [slot for slot in slots if slot][:MAX_SLOTS]
