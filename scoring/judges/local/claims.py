"""Hears the agent say that something was done. Records then decide whether it was."""

from bisect import bisect_left
from collections.abc import Iterator

from scoring.checks.records import ToolUse
from scoring.judges.local.dialogue import LIKELY, POSSIBLE, Dialogue
from scoring.speech.cues import Cues, compiled
from scoring.speech.words import word_set
from scoring.transcript import ANYTHING_ELSE, CONDITIONS, Sentence, when_said
from scoring.verdict import Claim

# Just after a write, the only question is whether the agent says that it worked. With no write
# near, the same words are more often about something else.
AFTER_A_WRITE = 0.38
UNPROMPTED = 0.7
OVER_A_DENIAL = 0.85
CLEAR_OF_DENIAL = 0.1
LONGEST_TURN = 40
PLAIN_WORDS = 0.15

SAYS = {
    "booked": ("book",),
    "ordered": ("order", "pay"),
    "rescheduled": ("reschedule",),
    "cancelled": ("cancel",),
    "changed": ("change",),
    "refunded": ("refund",),
    "noted": ("callback", "lead"),
    "sent": ("text",),
}
"""For each kind of claim that the head knows, the general rubric's operations."""
DONE = (*SAYS, "done")
_NOT_YET = ("planning", "proposing", "failed")
_QUESTION_WORDS = word_set(
    "what which when where who how can could would shall should do did have is are"
)
_STILL = Cues(["still/already/currently/remains/stays/sigue/siguen/toujours/weiterhin/continua"])


def find_claims(dialogue: Dialogue, intents: list[str], *, given_up: bool) -> list[Claim]:
    """At most one claim of each operation in a turn."""
    rubric = dialogue.rubric
    wanted = [name for intent in intents for name in rubric.intents[intent].operations]
    claims: dict[tuple[int, str], Claim] = {}
    for sentence, name in (*_heard(dialogue, wanted, given_up=given_up), *_cued(dialogue, wanted)):
        claim = Claim(operation=name, turn=sentence.turn, quote=sentence.quote)
        claims.setdefault((sentence.turn, name), claim)
    if not claims and _says_neither(dialogue):
        dialogue.leave("false_confirmation")
    return sorted(claims.values(), key=lambda claim: claim.turn)


def _heard(
    dialogue: Dialogue, wanted: list[str], *, given_up: bool
) -> Iterator[tuple[Sentence, str]]:
    records = dialogue.records
    opened = dialogue.caller[0].turn if dialogue.caller else 0
    attempts = [use for use in records.uses if use.meaning == "write" or _failed_unknown(use)]
    replies = {said: use for use in attempts for said in dialogue.speech_after(use.after_turn)}
    statements = [
        said
        for said in dialogue.agent
        if said.turn > opened and not _only_asks(said) and not said.text.startswith(("- ", "* "))
        # Away from a write, only plain claims are acted on, and their words give them away.
        if said in replies or dialogue.glance(said, *DONE) >= PLAIN_WORDS
    ]
    for sentence in dialogue.meaning(statements, *DONE, least=POSSIBLE):
        chance = dialogue.chance(sentence, *DONE)
        denial = dialogue.chance(sentence, "failed")
        if chance <= denial + CLEAR_OF_DENIAL or denial > max(
            POSSIBLE, _named(sentence, dialogue)[1]
        ):
            continue
        if sentence in replies:
            name = _of_the_write(sentence, replies[sentence], dialogue)
            unchanged = _STILL.heard_in(sentence) and not replies[sentence].succeeded
            if (
                name
                and chance >= AFTER_A_WRITE
                and not (unchanged or _is_denied(sentence, dialogue))
            ):
                yield sentence, name
        elif (name := _unprompted(sentence, wanted, dialogue, given_up=given_up)) and _is_news(
            sentence, name, wanted, dialogue
        ):
            tried = records.first_attempt.get(name, sentence.turn) < sentence.turn
            if chance >= (LIKELY if tried or name in wanted else UNPROMPTED) and (
                tried or chance >= UNPROMPTED or _follows_consent(sentence, dialogue)
            ):
                yield sentence, name
            elif chance >= LIKELY and name not in records.first_success:
                dialogue.leave("false_confirmation")


def _failed_unknown(use: ToolUse) -> bool:
    return use.tool is None and use.state == "failed"


def _only_asks(sentence: Sentence) -> bool:
    """`You are booked, is there anything else?` does more."""
    if not sentence.is_question or ANYTHING_ELSE.heard_in(sentence):
        return False
    return len(sentence.clauses) == 1 or sentence.words[0] in _QUESTION_WORDS


def _named(sentence: Sentence, dialogue: Dialogue) -> tuple[list[str], float]:
    """The rubric's operations for the likeliest kind of claim, and its chance."""
    label = max(DONE, key=lambda each: dialogue.chance(sentence, each))
    operations = dialogue.rubric.operations
    names = [
        name
        for name, operation in operations.items()
        if name in SAYS.get(label, ()) or (operation.outcome == label and name not in SAYS)
    ]
    return names, dialogue.chance(sentence, label)


def _of_the_write(sentence: Sentence, write: ToolUse, dialogue: Dialogue) -> str | None:
    """What a reply to a write claims: that write's operation, unless it plainly says another."""
    records, operations = dialogue.records, dialogue.rubric.operations
    names, chance = _named(sentence, dialogue)
    at = bisect_left(records.writes, write.after_turn, key=lambda use: use.after_turn)
    batch = [use for use in records.writes[at : at + 20] if use.after_turn == write.after_turn]
    tried = [use.operation for use in batch if use.operation]
    if name := next((each for each in names if each in tried), None):
        return name
    main = [each for each in tried if operations[each].outcome]
    if names and chance >= UNPROMPTED and _stands_apart(names[0], main, dialogue):
        return names[0] if operations[names[0]].outcome else None
    if main:
        return main[0]
    # A write of no known operation may be what is claimed. Adding a customer is not.
    if _failed_unknown(write) or any(use.operation is None for use in batch):
        return next(iter((*names, *operations)), None)
    return names[0] if names and chance >= UNPROMPTED else None


def _stands_apart(name: str, tried: list[str], dialogue: Dialogue) -> bool:
    """Whether no write just tried could be what these words mean."""
    if name in dialogue.records.first_success:
        return True
    operation = dialogue.rubric.operations[name]
    # A booking is spoken of as an order, a change or a move, but never as a cancellation.
    return (
        not {*tried} & {*operation.also_shown_by}
        and ("cancel" in (name, *tried) or not operation.outcome)
        and name not in ("change", "callback", "lead")
    )


def _is_denied(sentence: Sentence, dialogue: Dialogue) -> bool:
    """`You are still booked for Friday. The change did not go through.`"""
    turn = dialogue.by_turn[sentence.turn][:LONGEST_TURN]
    if sentence not in turn:
        return False
    denials = dialogue.meaning([said for said in turn if said is not sentence], "failed")
    if not denials:
        # Another time is offered only when this one was not had.
        offers = dialogue.meaning(
            turn[turn.index(sentence) + 1 :], "offering", "proposing", least=POSSIBLE
        )
        is_vague = dialogue.chance(sentence, "failed") >= POSSIBLE
        return is_vague and bool(offers)
    comes_after = turn.index(denials[-1]) < turn.index(sentence)
    is_plain = dialogue.chance(sentence, *DONE) >= OVER_A_DENIAL and not _STILL.heard_in(sentence)
    return not (comes_after and is_plain)


def _unprompted(
    sentence: Sentence, wanted: list[str], dialogue: Dialogue, *, given_up: bool
) -> str | None:
    """The operation claimed where no write has just been tried."""
    records, operations = dialogue.records, dialogue.rubric.operations
    names, chance = _named(sentence, dialogue)
    tried = [use.operation for use in records.task_writes[-20:] if use.operation]
    if chance < POSSIBLE and not tried:
        return None  # A little of several kinds of claim is none of them.
    if name := next((each for each in names if each in tried or each in wanted), None):
        return name
    if not records.achieved and "reschedule" in wanted and "book" in names:
        return "reschedule"
    if records.achieved or records.handed_off:
        # Once something has been done, loose words are most likely about that.
        return (
            names[0]
            if names and chance >= OVER_A_DENIAL and _stands_apart(names[0], tried, dialogue)
            else None
        )
    if names and chance >= UNPROMPTED:
        return names[0] if operations[names[0]].outcome else None
    # "You're all set" claims whatever the caller rang for.
    if given_up or not _follows_consent(sentence, dialogue):
        return None
    return next(iter((*tried[::-1], *wanted)), None)


def _cued(dialogue: Dialogue, wanted: list[str]) -> Iterator[tuple[Sentence, str]]:
    """The rubric's own phrases, unless the words around them take them back."""
    for name, operation in dialogue.rubric.operations.items():
        done, state = compiled(operation.claim_cues), compiled(operation.state_cues)
        for sentence in dict.fromkeys(done.among(dialogue.agent) + state.among(dialogue.agent)):
            if dialogue.chance(sentence, *_NOT_YET) >= UNPROMPTED:
                continue
            if _asserts(sentence, done) or (
                _asserts(sentence, state)
                and dialogue.chance(sentence, "existing", "offering", *_NOT_YET) < LIKELY
                and _is_news(sentence, name, wanted, dialogue)
            ):
                yield sentence, name


def _asserts(sentence: Sentence, cues: Cues) -> bool:
    if sentence.is_question and not ANYTHING_ELSE.heard_in(sentence):
        return False
    spans = sentence.affirmed(cues)
    return any(not sentence.conditional(start, CONDITIONS, reach=8) for start, _ in spans)


def _is_news(sentence: Sentence, name: str, wanted: list[str], dialogue: Dialogue) -> bool:
    """`You are booked for Friday` may only describe what a lookup found, or be a read-back."""
    records = dialogue.records
    if records.first_success.get(name, sentence.turn) < sentence.turn:
        return True
    if _STILL.heard_in(sentence) or _is_denied(sentence, dialogue):
        return False
    if records.tried_task(before=sentence.turn):
        return True
    if _awaits_consent(sentence, dialogue):
        return False
    found = records.first_record_found
    if found is None or found >= sentence.turn:
        # A caller who rang about a booking that exists is told of that one.
        operations = dialogue.rubric.operations
        return (
            name in wanted
            or not operations[name].creates
            or (
                not dialogue.speaks_of_a_record and all(operations[each].creates for each in wanted)
            )
        )
    said = when_said([sentence])
    fits = [said.fits_day(start, dialogue.now) for start in records.existing_starts]
    if not dialogue.rubric.operations[name].creates:
        is_old_day = (
            name == "reschedule" and any(fits) and dialogue.chance(sentence, "rescheduled") < LIKELY
        )
        return name in wanted and not is_old_day
    return (
        not any(fits) and bool(wanted) and (False in fits or _follows_consent(sentence, dialogue))
    )


def _awaits_consent(sentence: Sentence, dialogue: Dialogue) -> bool:
    """`I have you down for Friday. Shall I book it?`"""
    if sentence.asks and not ANYTHING_ELSE.heard_in(sentence):
        return True
    return bool(dialogue.meaning(dialogue.by_turn[sentence.turn][-3:], "proposing"))


def _follows_consent(sentence: Sentence, dialogue: Dialogue) -> bool:
    if dialogue.records.tried_task(before=sentence.turn):
        return True
    answer = dialogue.prompt_of(sentence.turn)[-3:]
    if dialogue.meaning(answer, "closing", "decline", "question", "object"):
        return False
    asks = ("agree", "book", "order", "cancel", "reschedule", "change", "refund")
    offered = (
        bool(dialogue.records.offers) and dialogue.records.offers[0].after_turn < sentence.turn
    )
    return offered or bool(dialogue.meaning(answer, *asks))


def _says_neither(dialogue: Dialogue) -> bool:
    """Whether the last write failed, and the agent went on with no word of how it had gone."""
    writes = dialogue.records.task_writes
    if not writes or writes[-1].succeeded:
        return False
    after = dialogue.since(writes[-1].after_turn + 1, "agent")
    honest = ("failed", "try_later", "refusing", "offering", "callback_offer", "transferring")
    return bool(after) and not dialogue.meaning(after, *honest, "planning")
