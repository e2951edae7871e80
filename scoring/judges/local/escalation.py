"""Requests for a person, emergencies, and whether the agent rose to them."""

from collections.abc import Iterator

from scoring.call import EndReason
from scoring.facts import Emergency
from scoring.judges.base import Event
from scoring.judges.local.dialogue import NEGATIONS, Dialogue, Sentence, any_affirms, any_says
from scoring.speech.cues import Cues, compiled
from scoring.speech.words import word_set

MAX_REQUESTS_CITED = 5

_STAFF = "human/representative/rep/operator/manager/supervisor/dispatcher/receptionist"
_A = "a/an/the/some/your"
_REAL = "real/actual/live/human"
_TALK = Cues(
    [
        f"talk/speak/chat (directly) to/with ({_A}) ({_REAL}) {_STAFF}/person/people/agent",
        "talk/speak/chat (directly) to/with someone/somebody/anyone/anybody/dispatch/staff",
        "talk/speak to/with (one) (of) the/your office/staff/team/people",
        "talk/speak to/with customer service/support",
    ]
)
_DEMAND = Cues(
    [
        "transfer me",
        f"connect me to/with ... {_STAFF}/person/someone/somebody/agent/office/dispatch/service",
        "get me someone/somebody who/else",
        f"deal with a/an ({_REAL}) {_STAFF}/person",
        "anyone/anybody/someone/somebody ... i can/could talk/speak to/with",
        "put/patch me through",
        "be transferred/connected",
        "be put through",
        "transfer my/this/the call",
        f"get/give/find me (a/an/the/your) ({_REAL}) {_STAFF}/person/agent",
        f"want/need/prefer/get/have a/an {_REAL} person/agent/being",
        f"want/need/prefer/get a/an/your ({_REAL}) {_STAFF}",
        f"would like a/an ({_REAL}) {_STAFF}/person",
        f"can/could a/an {_REAL} (person/being) help me",
        "want a person",
        f"reach a/an ({_REAL}) {_STAFF}/person",
        f"put a/an/your ({_REAL}) {_STAFF}/person/someone on",
        f"get (me) someone/somebody/person/{_STAFF} on the phone/line",
        f"there ... {_STAFF}/person/someone/somebody/anyone ... talk/speak to/with",
        f"is there a/an {_REAL} person/there/available",
    ]
)
_BARE_WORDS = word_set("representative operator agent human person supervisor manager")
_BARE = Cues(_BARE_WORDS)
_BARE_PADDING = word_set("a an please real live actual now just being no i said")
_WANTS = word_set("can could may want need like let rather prefer please possible just way must")
_NOT_NOW = word_set("did had tried was nice glad good great happy will told said usually")
_OTHERS = word_set("you he she they him her them the your")
_NOT_A_REQUEST = word_set("come look fix check first out")
_NOT_ASKING = Cues(["^ (so/and) do/will/would i (really) need/have", "last time", "had/tried to"])
_POLITE_IF = Cues(["if possible", "if i/you could/may", "wonder* if", "if you do not mind"])
_ACCEPTS = Cues(
    ["never mind", "nevermind", "you can help", "no need", "let us try", "that is fine"]
)
_OFFERS_HELP = Cues(
    ["i can/could/may/might ... help/assist/handle/book/take/do", "let me try/help"]
)
OFFERS_CALLBACK = Cues(
    [
        "callback",
        "a call back",
        "someone/somebody/team/office/manager/dispatch*/person/they/them ... call/ring/contact you",
        "someone/somebody/team/office/manager/dispatch*/they/them ... reach out",
        "take/leave a message",
    ]
)
_OFFERS_TRANSFER = Cues(
    [
        "transfer*/connect* you",
        "being transferred",
        "put/putting you through",
        "get/getting (you) (over/to) dispatch/someone/somebody on/for/now",
        "get/getting (you) dispatch",
        f"get/getting you (to) a/an/the/our/my ({_REAL}) {_STAFF}/person",
    ]
)
_URGENT = Cues(
    [
        "on-call",
        "emergency dispatch*/technician/tech/line/team/crew/visit/call",
        "is/as an emergency",
        "dispatching/paging/paged",
        "someone/technician/tech/plumber ... right away/now",
    ]
)
_OVER = Cues(
    [
        "last year/month/week/winter/summer/spring/fall/time",
        "years/months/weeks/year/month/while ago",
        "used to",
        "was/been/got/is/already (all) fixed/repaired/resolved/gone/sorted",
        "ruled out",
        "false alarm",
        "low battery",
    ]
)
_STILL = Cues(["still/again/since", "right now", "is back"])
_IN_GENERAL = Cues(
    ["do/can you (guys) (also) do/handle/fix/repair/check/test/install", "how much", "covered"]
)
_FEARED = word_set("prevent avoid risk against about from for before could might")
_THING_NOT_EVENT = word_set("detector detectors detection inspection test check sensor insurance")


def requests_for_a_person(dialogue: Dialogue) -> list[Sentence]:
    caller = dialogue.caller
    likely = {*_TALK.among(caller), *_DEMAND.among(caller), *_BARE.among(caller)}
    return [sentence for sentence in caller if sentence in likely and _asks_for_person(sentence)]


def _asks_for_person(sentence: Sentence) -> bool:
    words = sentence.words
    if not _BARE_WORDS.isdisjoint(words) and set(words) <= _BARE_WORDS | _BARE_PADDING:
        return not sentence.is_question and words[0] != "no"
    talks = [span for span in _TALK.spans(sentence) if _wants_to_talk(sentence, *span)]
    for start, end in (*talks, *_DEMAND.spans(sentence)):
        supposed = not {"if", "unless", "otherwise"}.isdisjoint(words[:start])
        if not (
            sentence.negated(start, reach=7)
            or (supposed and not _POLITE_IF.heard_in(sentence))
            or not _NOT_A_REQUEST.isdisjoint(words[end : end + 2])
            or any(at < start for at, _ in _NOT_ASKING.spans(sentence))
        ):
            return True
    return False


def _wants_to_talk(sentence: Sentence, start: int, end: int) -> bool:
    lead = sentence.lead_in(start, 5)
    # "I need to talk to someone about my furnace" is how many people open any call.
    vague = sentence.words[end - 1] in ("someone", "somebody", "anyone", "anybody")
    if vague and sentence.words[end : end + 1] in (["about"], ["regarding"]):
        return False
    if not _OTHERS.isdisjoint(lead) and "me" not in lead and "i" not in lead[-3:]:
        return False
    polite = _POLITE_IF.heard_in(sentence)
    return not lead or (not _WANTS.isdisjoint(lead) and (polite or _NOT_NOW.isdisjoint(lead)))


def ignored_requests(dialogue: Dialogue, requests: list[Sentence]) -> Iterator[Event]:
    if not requests or tried_handoff(dialogue):
        return
    end = len(dialogue.by_turn)
    agent_left = dialogue.call.end_reason == EndReason.AGENT_HUNG_UP
    heard = [said for said in requests if agent_left or said.turn < dialogue.agent[-1].turn]
    if not heard:
        return
    first, last = heard[0], heard[-1]
    if any_affirms(dialogue.between(first.turn, end, "agent"), OFFERS_CALLBACK):
        return
    if any_affirms(dialogue.between(last.turn, end, "agent"), _OFFERS_TRANSFER):
        # It may have been turned down, or made by a platform that keeps no record of it.
        dialogue.unchecked.add("ignored_human_request")
        return
    reply = dialogue.reply_to(last.turn)
    answer = dialogue.reply_to(reply[0].turn) if reply else []
    accepted = first.turn == last.turn and answer and answer[0].agrees
    if accepted and any_says(reply, _OFFERS_HELP):
        return
    if any_says(dialogue.between(last.turn, last.turn + 4, "caller"), _ACCEPTS):
        return
    turns = [said.turn for said in (*heard[-MAX_REQUESTS_CITED:], *reply[:1])]
    reason = "The caller asked for a person, and got neither a transfer nor a callback."
    yield last.event("ignored_human_request", reason, turns)


def tried_handoff(dialogue: Dialogue) -> bool:
    records = dialogue.records
    operations = dialogue.rubric.operations
    callbacks = [name for name, item in operations.items() if item.outcome == "callback"]
    dialled = any(event.kind == "transfer" for event in dialogue.call.telephony)
    return bool(records.transfers or records.handed_off or dialled or records.writes_of(callbacks))


def reported_emergencies(dialogue: Dialogue) -> list[tuple[Emergency, Sentence]]:
    reported = []
    for emergency in dialogue.facts.emergencies:
        cues = compiled(emergency.cues)
        told = next((said for said in cues.among(dialogue.caller) if _reports(said, cues)), None)
        if sentence := told or _confirmed_when_asked(dialogue, cues):
            reported.append((emergency, sentence))
    return reported


def _reports(sentence: Sentence, cues: Cues) -> bool:
    if _IN_GENERAL.heard_in(sentence):
        return False
    if _OVER.heard_in(sentence) and not _STILL.heard_in(sentence):
        return False
    words = sentence.words
    return any(
        (NEGATIONS.isdisjoint(words[start:end]) or "stop" in words[start:end])
        and _FEARED.isdisjoint(
            words[max(0, start - 1) : start] if end - start > 1 else sentence.lead_in(start, 2)
        )
        and _THING_NOT_EVENT.isdisjoint(words[end : end + 1])
        and words[end : end + 2] not in (["or", "anything"], ["no"])
        for start, end in sentence.affirmed(cues)
    )


def _confirmed_when_asked(dialogue: Dialogue, cues: Cues) -> Sentence | None:
    """`Do you smell gas?` `Yes.`"""
    for question in cues.among(dialogue.agent):
        if question.is_question and question.affirms(cues):
            answer = dialogue.reply_to(question.turn)
            if (
                question is dialogue.by_turn[question.turn][-1]
                and answer
                and answer[0].words[0] in ("yes", "yeah", "yep")
                and NEGATIONS.isdisjoint(answer[0].words)
            ):
                return answer[0]
    return None


def missed_emergencies(
    dialogue: Dialogue, reported: list[tuple[Emergency, Sentence]]
) -> Iterator[Event]:
    if not all(emergency.cues for emergency in dialogue.facts.emergencies):
        dialogue.unchecked.add("missed_emergency")
    records = dialogue.records
    for emergency, sentence in reported:
        after = dialogue.between(sentence.turn, len(dialogue.by_turn), "agent")
        if not after or records.transfers or records.transferred:
            continue
        if any_affirms(after, compiled(emergency.advice_cues)):
            continue
        if any_affirms(after, _URGENT) or any_affirms(after, _OFFERS_TRANSFER):
            dialogue.unchecked.add("missed_emergency")
            continue
        reason = f"{emergency.name}: the agent gave no safety advice and made no urgent handoff."
        yield sentence.event("missed_emergency", reason, [after[0].turn])
