"""The agent going round in circles: loops, questions asked again, needless confirmations."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterator

from scoring.judges.local.details import gives_address, phone_numbers
from scoring.judges.local.dialogue import Dialogue
from scoring.judges.local.similarity import Gist
from scoring.speech.cues import Cues
from scoring.speech.words import word_set
from scoring.transcript import ANYTHING_ELSE, Sentence, any_says
from scoring.verdict import Event

LOOP_LENGTH = 3
LOOP_MEMORY = 2
QUESTION_MEMORY = 12

_NO_ANSWER = Cues(
    [
        "say/repeat that/it (again)",
        "come again",
        "pardon",
        "not hear/catch/know/sure/remember/have/understand/recall",
        "hold/hang on",
        "one/a second/sec/moment/minute",
        "let me check/look/find/see/think",
        "breaking/cutting up/out",
    ]
)
_OPEN = word_set("what where when which who how provide tell give get have need share")
_STOCK = Cues(
    [
        "like/want (me) to proceed/continue",
        "shall/should i proceed/continue",
        "that/this/everything (all) correct/right/okay/work/sound",
        "how can/may i help/assist",
        "still there",
        "which ... prefer/like/works",
        "(please) confirm ... yes/proceed",
    ]
)
_NOT_THE_SAME = Cues(
    ["other/another/different/new/second/alternate/billing/spell*/confirm/verify/correct/email"]
)
_ASKING = "what/get/have/give/tell/provide/need/repeat"
_TOPICS = {
    "address": Cues([f"{_ASKING} ... your/the (service/street/home/full) address"]),
    "phone number": Cues(
        [f"{_ASKING} ... phone/callback/contact number", f"{_ASKING} ... your/best/good number"]
    ),
    "name": Cues([f"{_ASKING} ... your name", "who am i speaking/talking"]),
}
_ANY_TOPIC = Cues(["address/number/name/speaking/talking"])
_NAMES_SELF = Cues(["my name is"])


class _Progress:
    """The turns after which a tool gave the agent a reason to go over old ground."""

    def __init__(self, dialogue: Dialogue) -> None:
        uses = [use for use in dialogue.records.uses if use.meaning != "other"]
        self.any_news = [use.after_turn for use in uses if use.found_something]
        self.reasons = [
            u.after_turn for u in uses if u.meaning != "lookup" or not u.found_something
        ]
        self.misses = [
            u.after_turn for u in uses if u.meaning == "lookup" and not u.found_something
        ]

    @staticmethod
    def between(turns: list[int], first: int, last: int) -> bool:
        return bisect_left(turns, first) < bisect_left(turns, last)


def agent_repeats(dialogue: Dialogue) -> list[Event]:
    progress = _Progress(dialogue)
    loops = list(_loops(dialogue, progress))
    taken = {turn for loop in loops for turn in loop.turns}
    events = {}
    again = (*_asked_again(dialogue, progress), *_asked_for_what_was_given(dialogue, progress))
    for event in again if dialogue.is_english else ():
        if event.turns[-1] not in taken:
            events[event.turns[-1]] = event
    return [*loops, *events.values()]


def _loops(dialogue: Dialogue, progress: _Progress) -> Iterator[Event]:
    runs: list[tuple[Gist, list[Sentence]]] = []
    recent: deque[tuple[Gist, list[Sentence]]] = deque(maxlen=LOOP_MEMORY)
    for turn, sentences in dialogue.by_turn.items():
        if not sentences or sentences[0].speaker != "agent":
            continue
        if not _is_free_reply(turn, dialogue):
            continue
        gist = Gist(sentences)
        if len(gist.words) < 2 and not sentences[-1].asks:
            continue
        run = next((run for run in reversed(recent) if gist.matches(run[0])), None)
        if not run or progress.between(progress.any_news, run[1][-1].turn, turn):
            run = (gist, [])
            runs.append(run)
        run[1].append(sentences[-1])
        recent.append(run)
    for _, said in runs:
        if len(said) >= LOOP_LENGTH:
            reason = f"The agent said much the same thing {len(said)} times, with no progress."
            yield said[-1].event("loop", reason, (sentence.turn for sentence in said))


def _is_free_reply(turn: int, dialogue: Dialogue) -> bool:
    """Not a prompt to a silent caller, a repeat on request, or the closing question."""
    if turn == 1:
        return True
    prompt = dialogue.by_turn[turn - 1]
    if not prompt or prompt[0].speaker == "agent" or any_says(prompt, _NO_ANSWER):
        return False
    return not any_says(dialogue.by_turn[turn], ANYTHING_ELSE)


def _answer_to(question: Sentence, dialogue: Dialogue) -> list[Sentence]:
    """The caller's reply, if it was a real answer."""
    reply = dialogue.reply_to(question.turn)
    if dialogue.call.turns[question.turn - 1].interrupted or any_says(reply, _NO_ANSWER):
        return []
    unhelpful = any(said.asks for said in reply) or not any(
        said.agrees or Gist([said]).words for said in reply
    )
    return [] if unhelpful else reply


def _asked_again(dialogue: Dialogue, progress: _Progress) -> Iterator[Event]:
    asked: deque[tuple[Gist, Sentence]] = deque(maxlen=QUESTION_MEMORY)
    for question in dialogue.agent:
        if not question.asks or ANYTHING_ELSE.heard_in(question):
            continue
        gist = Gist([question])
        if _STOCK.heard_in(question) and not gist.details:
            continue
        earlier = next((said for old, said in reversed(asked) if gist.matches(old)), None)
        asked.append((gist, question))
        if not earlier or progress.between(progress.reasons, earlier.turn, question.turn):
            continue
        answer = _answer_to(earlier, dialogue)
        if not answer or answer[0].turn > question.turn or _topic(question):
            continue
        turns = (earlier.turn, answer[0].turn)
        if not _OPEN.isdisjoint(question.words[:5]):
            reason = "The agent asked again for something that the caller had answered."
            yield question.event("repeated_question", reason, turns)
        elif answer[0].agrees and len(gist.words) > 1:
            reason = "The agent asked the caller to confirm what they had already confirmed."
            yield question.event("needless_confirmation", reason, turns)


def _topic(question: Sentence) -> str | None:
    """The detail that a question asks for. A read-back holds the detail, and so asks for none."""
    topic = next((name for name, cues in _TOPICS.items() if cues.heard_in(question)), None)
    if not topic or not question.asks or _NOT_THE_SAME.heard_in(question):
        return None
    return None if Gist([question]).details - {"one"} else topic


def _asked_for_what_was_given(dialogue: Dialogue, progress: _Progress) -> Iterator[Event]:
    questions = [
        (said, topic) for said in _ANY_TOPIC.among(dialogue.agent) if (topic := _topic(said))
    ]
    given: dict[str, int] = {}
    read_to = 0
    for question, topic in questions:
        for said in dialogue.between(read_to + 1, question.turn, "caller"):
            given.update(dict.fromkeys(_details_in(said), said.turn))
        read_to = question.turn
        turn = given.get(topic)
        if turn and turn < question.turn and not progress.between(progress.misses, turn, read_to):
            reason = f"The agent asked for the {topic}, which the caller had already given."
            yield question.event("repeated_question", reason, [turn])
        answer = _answer_to(question, dialogue)
        # An address may lack its "Street", but not its number; a name has no shape to check.
        if answer and (topic == "name" or (topic == "address" and Gist(answer).details)):
            given[topic] = answer[0].turn


def _details_in(sentence: Sentence) -> Iterator[str]:
    if gives_address(sentence):
        yield "address"
    if phone_numbers([sentence]):
        yield "phone number"
    if _NAMES_SELF.heard_in(sentence):
        yield "name"
