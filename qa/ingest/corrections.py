"""Putting right a transcript that was made here from a recording. What was first heard is kept."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Case, Value, When

from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.services import lock_agent
from qa.calls import rows
from qa.calls.building import rebuild
from qa.calls.models import Call, Turn
from qa.calls.scoring import queue_scoring
from qa.calls.signals import words_withdrawn
from qa.ingest.models import Correction
from scoring.call import RECORDING
from scoring.errors import InputError
from scoring.privacy.removal import call_without_secrets
from scoring.storable import storable

MAX_TEXT = 20_000
SILENCE = "..."
_OTHER = {"agent": "caller", "caller": "agent"}


@dataclass(frozen=True)
class Wording:
    speaker: str
    text: str


def is_transcribed(call: Call) -> bool:
    """A platform's transcript is what its agent acted on, right or wrong, and is never changed."""
    return bool(call.details.get("metadata", {}).get("source") == RECORDING)


def is_swapped(call: Call) -> bool:
    return call.corrections.filter(turn=None).exists()


def originals(call: Call) -> dict[int, Wording]:
    """By number, each corrected turn as it was heard, allowing for a swap of the speakers."""
    return {
        turn.number: Wording(_OTHER[turn.speaker] if one.is_moved else turn.speaker, one.heard)
        for one in call.corrections.select_related("turn")
        if (turn := one.turn)
    }


@transaction.atomic
def correct_turns(*, call: Call, turns: Mapping[int, Wording], seen: str, user: User) -> None:
    """`seen` is the transcript's fingerprint when it was shown. A turn's original undoes it."""
    call = _locked(call, user)
    if seen != call.transcript_fingerprint:
        raise InputError("Someone has just changed this transcript. Check it, and save again.")
    heard, changed = originals(call), []
    for turn in call.turns.filter(number__in=turns):
        now, wanted = Wording(turn.speaker, turn.text), _checked(turns[turn.number])
        if wanted == _tidied(now):
            continue
        first = heard.get(turn.number, now)
        if wanted == _tidied(first):
            Correction.objects.filter(turn=turn).delete()
        else:
            fields = {"heard": first.text, "is_moved": wanted.speaker != first.speaker}
            call.corrections.update_or_create(turn=turn, defaults=fields | {"user": user})
        turn.speaker, turn.text = wanted.speaker, wanted.text
        turn.save(update_fields=["speaker", "text"])
        changed.append(turn.number)
    if changed:
        _rescore(call, user, "transcript.corrected", turns=changed)


@transaction.atomic
def swap_speakers(*, call: Call, swapped: bool, user: User | None) -> None:
    """It names the state that is wanted, so that two people's swaps do not cancel out."""
    call = _locked(call, user)
    if swapped == is_swapped(call):
        return
    if swapped:
        call.corrections.create(user=user)
    else:
        call.corrections.filter(turn=None).delete()
    others = (When(speaker=side, then=Value(other)) for side, other in _OTHER.items())
    call.turns.update(speaker=Case(*others))
    _rescore(call, user, "speakers.swapped" if swapped else "speakers.restored")


def _locked(call: Call, user: User | None) -> Call:
    require_role_if_user(user, Role.REVIEWER)
    lock_agent(call.agent)
    current = Call.objects.filter(pk=call.pk).first()
    if current is None or not is_transcribed(current):
        raise InputError("Only a transcript that callqa made from a recording can be corrected.")
    return current


def _tidied(wording: Wording) -> Wording:
    return Wording(wording.speaker, " ".join(storable(wording.text).split()) or SILENCE)


def _checked(wording: Wording) -> Wording:
    if wording.speaker not in _OTHER:
        raise InputError("A turn is the agent's or the caller's.")
    if len(wording.text) > MAX_TEXT:
        raise InputError(f"A turn can have up to {MAX_TEXT:,} characters.")
    return _tidied(wording)


def _rescore(call: Call, user: User | None, action: str, **details: object) -> None:
    corrected = rows.load_call(call)
    cleaned, withdrawn = call_without_secrets(corrected), list[str]()
    for (number, turn), before in zip(cleaned.numbered_turns(), corrected.turns, strict=True):
        if turn.text != before.text:
            Turn.objects.filter(call=call, number=number).update(text=turn.text)
            # A number that was misheard was not known for what it was, yet is most of it.
            correction = call.corrections.filter(turn__number=number)
            withdrawn += [before.text, *correction.values_list("heard", flat=True)]
            correction.update(heard=turn.text)
    if withdrawn:
        words_withdrawn.send(Call, call=call, texts=withdrawn)
    rows.index_words({call.pk: cleaned})
    rebuild(call, has_new_turns=True)
    queue_scoring(call.agent, bulk=False)
    record_event(user=user, action=action, subject=call.agent.slug, call=call.pk, **details)
