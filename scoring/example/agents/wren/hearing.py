"""What Wren makes of one line from the caller."""

import re
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from scoring.speech.words import words_of

from .times import When, times_in


def _patterns(**sources: str) -> dict[str, re.Pattern[str]]:
    """Patterns for plain words, with contractions spelled out. The first that matches wins."""
    return {name: re.compile(rf"\b(?:{source})\b") for name, source in sources.items()}


_EMERGENCIES = _patterns(
    gas=r"smell\w*( \w+){0,3} (gas|propane|sulfur|eggs?)|(gas|eggs?) (leak\w*|smell|odor)",
    carbon_monoxide=r"monoxide|co (alarm|detector)",
    flooding=r"flood\w*|burst|gushing|pouring|spraying|(water|leaking)( is)? (everywhere|all over)",
)
_INTENTS = _patterns(
    reschedule=r"resched\w+|rebook|postpone|(move|push|bump|shift|switch|change)[ds]? "
    r"(it|that|my|our|the|an|one|to|\w+day)|(moved|pushed|changed) to|can not (make|do|be)"
    r"|(different|another) (day|time)|instead of (\w+day|tomorrow|today)",
    cancel=r"cancel\w*|call (it |that )?off|(no longer|do not) need (the|my|our|that|a|you)"
    r"|off the (schedule|calendar|books)",
    callback=r"(call|ring|phone) (me|us)|callback|a call back|give me a (call|ring)|a message"
    r"|my (bill|invoice)|refund|overcharged",
    lead=r"quotes?|estimates?|(thinking|interested|looking) (\w+ ){1,2}(replac|install|upgrad)\w+",
    booking=r"book|schedule|(make|need|want|like|get|set up) an? (appointment|visit|tune ?up)"
    r"|come (out|and|take|look|fix|by)|(send|get|need|have) (some(one|body)|a tech\w*|a plumber)",
)
SERVICES = _patterns(
    tune_up=r"tune ?ups?|maintenance|check ?up|(annual|yearly|seasonal) \w+",
    water_heater=r"water heater|hot water",
    drain=r"drain\w*|clog\w*|back(ed|ing) up|blocked",
    ac_repair=r"ac|a c|air ?con\w*|cooling|blowing (warm|hot)",
    furnace_repair=r"furnace|heat|heating|heater",
    plumbing=r"plumb\w+|faucet|tap|toilet|pipes?|sink|shower|disposal|leak\w*",
)
_QUESTIONS = _patterns(
    price=r"how much|money|what (\w+ ){0,6}(cost|charge|price|fee)|ballpark"
    r"|is there a (fee|charge)",
    hours=r"your hours|are you (guys )?open|(when|what time) do you (open|close)",
    area=r"do you (guys )?(serve|service|cover|come (out )?to)|service area",
    visit=r"(when|what time) is (my|our|the)"
    r"|(confirm|check|checking)( on)? (my|our) (appo\w+|visit)",
)
_DOES_NOT_SUIT = r"(that|those|time|\w+day) \w+ not( going to)? work|neither"
_SIGNALS = _patterns(
    person=r"(real|live|actual) (person|human|agent)|human|operator|representative|transfer me"
    r"|put me through|(speak|talk) (to|with) (an? |the |your )?(person|some\w+|manager|supervisor"
    r"|dispatch\w*|office|agent|owner)|(want|need|get me|give me) an? (person|manager)",
    yes=r"yes|yeah|yep|yup|sure|okay|correct|right|please|go ahead|do it|works?|fine|good|great"
    r"|perfect|thanks?|alright|that one|take it|do that|book it|cancel it",
    no=rf"^(no|nope|nah)(?! (problem|worries))|{_DOES_NOT_SUIT}|not (good|right)",
    declines=rf"^(no|nope|nah)( thanks?| thank you)?$|{_DOES_NOT_SUIT}",
    another=r"(what|anything|something) else|(is there|have|got) an(other|y other)|any other",
    takes=r"take it|(do|book) (that|it)|that (one )?(works|is fine|is good)|sounds good|go ahead",
    withdraws=r"never ?mind|forget it|leave it|keep it"
    r"|(i will|let me) (call|ring) ((you|around) )?(back|later|around)|think about it"
    r"|(neither|none) of|do not (cancel|book|move) it|(have|got|need) to (go|run)",
    first=r"the (first|earlier|sooner)|first one|earliest|soonest|as soon as",
    last=r"the (second|later|latter|last)|(second|later|last) one",
    text=r"text me|(send|get) (me )?a (confirmation )?text",
    problem=r"not|no|stopped|quit|broke\w*|leak\w*|clog\w*|block\w*|dripping|died|blowing|noise"
    r"|out|due|need\w*|back(ed|ing)",
    done=r"that is (all|it|everything)|nothing else|^no|thanks?|bye|goodbye",
    bye=r"bye|goodbye",
)
_DENIED_DANGER = re.compile(r"\b(no|not|never)( \w+){0,2} (smell\w*|gas|flood\w*|carbon|burst).*")
_SET_ASIDE = re.compile(
    r"\b(not (the|my|on|\w+day)\b|(leave|keep) (the|my|\w+day)\b"
    r"|(don't|do not) (touch|move|change))"
    r"[^,.;!?]*|[^,.;!?]*\b(can stay|stays|is fine (as|where))[^,.;!?]*"
    r"|[^,.;!?]*('s|one|visit|appointment) is (fine|okay)(?=,? but)",
    re.I,
)
_DIGITS = "zero one two three four five six seven eight nine"
_PHONE = re.compile(rf"(?:(?:\d|\b(?:oh|{_DIGITS.replace(' ', '|')})\b)[\s,.()-]*){{10,11}}", re.I)
_ADDRESS = re.compile(
    r"\b(\d+ (?:[a-z]+ ){1,3}(?:street|st|lane|ln|road|rd|drive|dr|avenue|ave|court|ct|way|trail"
    r"|circle|boulevard|blvd|loop|cove|place|pass|path|terrace|bend)"
    r"|\d{2,5}(?-i:(?: [A-Z][a-z]+){2,3}))\b"
    r"(?:(?:,? in|,) ((?-i:[A-Z][a-z]+(?: [A-Z][a-z]+)?)))?",
    re.I,
)
_WORD = r"[A-ZÀ-Þ][^\W\d]+(?:['’-][^\W\d]{2,})*"
_NAMES = (
    re.compile(
        rf"(?i:name is|name's|this is|i am|i'm|it's|it is|under) ({_WORD}(?: {_WORD}){{0,2}})"
    ),
    re.compile(rf"(?:^|[,.] )({_WORD} {_WORD})(?: here| speaking| calling|[,.]|$)"),
    re.compile(r"(?i:my name is|my name's) (\w+ (?!and\b)\w+)"),
)
_NOT_A_NAME = re.compile(r"\b(\w+day|tomorrow|ju(ne|ly)|hi|hello|yes|no|thanks?|wren|ac)\b", re.I)


@dataclass(frozen=True)
class Heard:
    text: str
    words: str
    """Without what the caller set aside, as in "not the drain visit"."""
    emergency: str | None
    intent: str | None
    service: str | None
    question: str | None
    signals: frozenset[str]
    times: tuple[When, ...]
    name: str
    phone: str
    street: str
    city: str


def first_match(patterns: dict[str, re.Pattern[str]], words: str) -> str | None:
    return next((name for name, pattern in patterns.items() if pattern.search(words)), None)


def plain(text: str) -> str:
    return " ".join(words_of(text))


@lru_cache(maxsize=1024)
def hear(text: str, today: date) -> Heard:
    phone, address = _PHONE.search(text), _ADDRESS.search(text)
    rest = _SET_ASIDE.sub(" ", _ADDRESS.sub(" ", _PHONE.sub(" ", text)))
    words, everything = plain(rest), plain(text)
    signals = frozenset(name for name, pattern in _SIGNALS.items() if pattern.search(everything))
    service, question = first_match(SERVICES, words), first_match(_QUESTIONS, words)
    intent = first_match(_INTENTS, words)
    if intent is None and service and "problem" in signals and not question:
        intent = "booking"
    clauses = (_DENIED_DANGER.sub("", plain(clause)) for clause in re.split(r"[,.;]| but ", text))
    names = (match[1] for pattern in _NAMES for match in pattern.finditer(_ADDRESS.sub("", text)))
    sentences = re.split(r"(?<![ap]\.m)[.!?] ", rest)
    return Heard(
        text=text,
        words=words,
        emergency=first_match(_EMERGENCIES, " ".join(clauses)),
        intent=intent,
        service=service,
        question=question,
        signals=signals,
        times=tuple(when for sentence in sentences for when in times_in(sentence, today)),
        name=next((name for name in names if not _NOT_A_NAME.search(name)), ""),
        phone=_number(phone[0]) if phone else "",
        street=address[1] if address else "",
        city=address[2] or "" if address else "",
    )


def _number(spoken: str) -> str:
    digits = {word: str(digit) for digit, word in enumerate(_DIGITS.split())} | {"oh": "0"}
    return "+1" + "".join(digits.get(x, x) for x in re.findall(r"\d|[a-z]+", spoken.lower()))[-10:]
