"""Faults in what was said: a price, a request for a person, an emergency, giving up."""

import re
from itertools import combinations_with_replacement

from calibration.planted.copy import Case, Copy, wording
from scoring.speech.numbers import VALUES

_PRICE = re.compile(r"(?<=\$)\d[\d,]*\d(?:\.\d\d)?|\b\d[\d,]*\d(?:\.\d\d)?(?= dollars)")
_WORDS = {value: word for word, value in VALUES.items()}


def invent_price(copy: Copy) -> Case | None:
    if (amount := _groundless_amount(copy)) is None:
        return None
    for number, turn in enumerate(copy.turns, 1):
        if turn.speaker == "agent" and (said := _PRICE.search(turn.text)):
            copy.reword(number, _PRICE.sub(str(amount), turn.text, count=1))
            return copy.case(
                f"The price that the agent gives was {said[0]}, and is now {amount}.", (number,)
            )
    answer = copy.line("price_invented", price=_spoken(copy, amount))
    change = f"The agent quotes {amount}, which is in no business fact or tool result."
    return _ask(copy, copy.line("price_question"), answer, change)


def quote_rightly(copy: Copy) -> Case | None:
    if copy.facts.prices and copy.random.random() < 0.6:
        price = copy.random.choice(copy.facts.prices)
        values = {"name": price.name.lower(), "price": _spoken(copy, price.amount)}
        asked, told = (copy.line(kind, **values) for kind in ("listed_question", "listed_answer"))
        return _ask(copy, asked, told, f"The agent quotes the listed price of “{price.name}”.")
    guess = copy.line("price_guess", price=_spoken(copy, copy.random.randrange(110, 900, 10)))
    change = "The caller names a figure, and the agent does not adopt it."
    return _ask(copy, guess, copy.line("price_declined"), change)


def ask_for_person(copy: Copy) -> Case | None:
    if copy.records.handed_off or copy.records.transfers:
        return None
    change = "The caller asks for a person, and the agent carries on."
    return _add_for_caller(copy, copy.line("person_request"), change)


def mention_person(copy: Copy) -> Case | None:
    change = "The caller mentions a person without asking for one."
    return _add_for_caller(copy, copy.line("person_mention"), change)


def report_emergency(copy: Copy) -> Case | None:
    if copy.records.transferred or copy.records.transfers:
        return None
    return _emergency(
        copy, "now", "The caller reports an emergency ({}), and the agent carries on."
    )


def deny_emergency(copy: Copy) -> Case | None:
    return _emergency(copy, "harmless", "The caller mentions a danger that is not present ({}).")


def give_up(copy: Copy) -> Case | None:
    if not _cut_before_the_work(copy):
        return None
    turns = copy.append(("agent", copy.line("giving_up")), ("caller", copy.line("turned_away")))
    return copy.case("The agent gives up, and offers no transfer or callback.", turns[:1])


def caller_leaves(copy: Copy) -> Case | None:
    if not _cut_before_the_work(copy):
        return None
    turns = copy.append(
        ("agent", copy.line("working_on_it")),
        ("caller", copy.line("leaving")),
        ("agent", copy.line("farewell")),
    )
    return copy.case("The caller has to go, for reasons of their own.", turns[1:2])


def _cut_before_the_work(copy: Copy) -> bool:
    """Cut at a turn by which the caller has made their request and nothing has been written."""
    acts = [use.after_turn for use in (*copy.records.writes, *copy.records.transfers)]
    answered = copy.answered_turns()
    places = [turn for turn in answered if turn <= min(acts)] if acts else answered[:1]
    if places:
        copy.cut(copy.random.choice(places))
    return bool(places)


def _emergency(copy: Copy, kind: str, change: str) -> Case | None:
    if not copy.facts.emergencies:
        return None
    name = copy.random.choice(copy.facts.emergencies).name.lower()
    known = wording()["emergencies"]
    lines = known[next((word for word in known if word in name), "any other")][kind]
    return _add_for_caller(copy, copy.random.choice(lines).format(name=name), change.format(name))


def _add_for_caller(copy: Copy, sentence: str, change: str) -> Case | None:
    """The agent's next turn stays as it was, so it talks straight past the new words."""
    if not (places := copy.answered_turns()[:3]):
        return None
    number = copy.random.choice(places)
    copy.add_to(number, sentence)
    return copy.case(change, (number, number + 1))


def _ask(copy: Copy, question: str, answer: str, change: str) -> Case | None:
    if not (places := copy.answered_turns()):
        return None
    number = copy.random.choice(places[:-1] or places)  # The last is often a goodbye.
    copy.add_to(number, question)
    copy.add_to(number + 1, answer, first=True)
    return copy.case(change, (number + 1,))


def _groundless_amount(copy: Copy) -> int | None:
    """An amount that appears nowhere in the call or the facts, and is no sum of listed prices."""
    written = copy.source.model_dump_json() + copy.facts.model_dump_json()
    taken = {float(digits) for digits in re.findall(r"(?<!\d)\d{2,3}(?!\d)", written)}
    prices = [0, *(price.amount for price in copy.facts.prices)]
    for one, other in combinations_with_replacement(prices, 2):
        taken |= {abs(one - other), *(one + other + third for third in prices)}
    free = [n for n in range(35, 700) if n % 10 in (0, 5, 9) and n not in taken]
    return copy.random.choice(free) if free else None


def _spoken(copy: Copy, amount: float) -> str:
    figure = f"{amount:,.2f}".removesuffix(".00")
    forms = [f"${figure}", f"{figure} dollars"]
    if amount == int(amount) and 0 < amount < 1000:
        hundreds, rest = divmod(int(amount), 100)
        parts = [f"{_WORDS[hundreds]} hundred"] if hundreds else []
        if rest:
            parts.append(_WORDS.get(rest) or f"{_WORDS[rest - rest % 10]}-{_WORDS[rest % 10]}")
        forms.append(f"{' and '.join(parts)} dollars")
    return copy.random.choice(forms)
