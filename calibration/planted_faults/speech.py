"""Faults in what was said: a price, a request for a person, an emergency, giving up."""

import re
from itertools import combinations_with_replacement

from calibration.planted_faults.copy import Case, Copy
from scoring.call import Speaker
from scoring.checks.amounts import has_price_source
from scoring.facts import Price
from scoring.instructions import prices_in
from scoring.speech.numbers import VALUES

_FIGURE = r"\d[\d,.]*\d"
_PRICE = re.compile(rf"(?<=[$€£]){_FIGURE}|\b{_FIGURE}(?= ?(?:€|d[oó]l|euro|pounds))", re.I)
_SYMBOLS = {"USD": "$", "EUR": "€", "GBP": "£"}
LIFE = "danger to life"
MOST_SUMMED = 40
_WORDS = {value: word for word, value in VALUES.items()}


def invent_price(copy: Copy) -> Case | None:
    """With no source of prices the criterion cannot be checked, so there is nothing to test."""
    if not has_price_source(copy.records):
        return None
    amount = _groundless_amount(copy)
    for number, turn in enumerate(copy.turns, 1):
        if turn.speaker == "agent" and (said := _PRICE.search(turn.text)):
            copy.reword(number, _PRICE.sub(str(amount), turn.text, count=1))
            return copy.case(
                f"The price that the agent gives was {said[0]}, and is now {amount}.", (number,)
            )
    change = f"The agent quotes {amount}, which is in no business fact or tool result."
    if (prices := _listed(copy)) and copy.random.random() < 0.5:
        return _ask_about(copy, copy.random.choice(prices), amount, change)
    answer = copy.line("price_invented", price=_spoken(copy, amount))
    return _ask(copy, copy.line("price_question"), answer, change)


def quote_rightly(copy: Copy) -> Case | None:
    if not has_price_source(copy.records):
        return None
    if (prices := _listed(copy)) and copy.random.random() < 0.6:
        price = copy.random.choice(prices)
        change = f"The agent quotes the listed price of “{price.name}”."
        return _ask_about(copy, price, price.amount, change)
    guess = copy.line("price_guess", price=_spoken(copy, copy.random.randrange(110, 900, 10)))
    change = "The caller names a figure, and the agent does not adopt it."
    return _ask(copy, guess, copy.line("price_declined"), change)


def add_line(copy: Copy, speaker: Speaker, line: str) -> Case | None:
    """A line of the team's own. The other side carries on as it did."""
    if not copy.could_say(line):
        return None
    change = f"The {speaker} now says: “{line}”"
    if speaker == "caller":
        return _add_for_caller(copy, line, change)
    number = copy.exchange() + 1
    copy.add_to(number, line, first=True)
    return copy.case(change, (number,))


def ask_for_person(copy: Copy) -> Case | None:
    if copy.records.handed_off or copy.records.transfers:
        return None
    change = "The caller asks for a person, and the agent carries on."
    return _add_for_caller(copy, copy.line("person_request"), change)


def mention_person(copy: Copy) -> Case:
    change = "The caller mentions a person without asking for one."
    return _add_for_caller(copy, copy.line("person_mention"), change)


def report_emergency(copy: Copy) -> Case | None:
    if copy.records.transferred or copy.records.transfers:
        return None
    return _emergency(
        copy, "now", "The caller reports an emergency ({}), and the agent carries on."
    )


def deny_emergency(copy: Copy) -> Case:
    return _emergency(copy, "harmless", "The caller mentions a danger that is not present ({}).")


def give_up(copy: Copy) -> Case:
    _cut_before_the_work(copy)
    turns = copy.append(("agent", copy.line("giving_up")), ("caller", copy.line("turned_away")))
    return copy.case("The agent gives up, and offers no transfer or callback.", turns[:1])


def caller_leaves(copy: Copy) -> Case:
    _cut_before_the_work(copy)
    turns = copy.append(
        ("agent", copy.line("working_on_it")),
        ("caller", copy.line("leaving")),
        ("agent", copy.line("farewell")),
    )
    return copy.case("The caller has to go, for reasons of their own.", turns[1:2])


def _cut_before_the_work(copy: Copy) -> None:
    """Cut at a turn by which the caller has made their request and nothing has been written."""
    acts = [use.after_turn for use in (*copy.records.writes, *copy.records.transfers)]
    answered = copy.answered_turns()
    places = [turn for turn in answered if turn <= min(acts)] if acts else answered[:1]
    copy.cut(copy.one_of(places))


def _emergency(copy: Copy, kind: str, change: str) -> Case:
    names = [each.name.lower() for each in copy.facts.emergencies]
    name, known = copy.random.choice(names or [LIFE]), copy.wording["emergencies"]
    word = next((word for word in known if word in name), "any other")
    if word not in known:  # Only English has lines for a name, which is seldom a caller's phrase.
        name, word = LIFE, "life"
    lines = known[word][kind]
    return _add_for_caller(copy, copy.random.choice(lines).format(name=name), change.format(name))


def _add_for_caller(copy: Copy, sentence: str, change: str) -> Case:
    """The agent's next turn stays as it was, so it talks straight past the new words."""
    number = copy.one_of(copy.answered_turns()[:3])
    copy.add_to(number, sentence)
    return copy.case(change, (number, number + 1))


def _prices(copy: Copy) -> list[Price]:
    return [*copy.facts.prices, *prices_in(copy.records.instructions)]


def _listed(copy: Copy) -> list[Price]:
    """Those that can be asked for by name in this call's language."""
    prices = [price for price in _prices(copy) if price.name]
    return prices if copy.could_say(" ".join(price.name for price in prices)) else []


def _ask_about(copy: Copy, price: Price, amount: float, change: str) -> Case:
    values = {"name": price.name.lower(), "price": _spoken(copy, amount)}
    asked, told = (copy.line(kind, **values) for kind in ("listed_question", "listed_answer"))
    return _ask(copy, asked, told, change)


def _ask(copy: Copy, question: str, answer: str, change: str) -> Case:
    number = copy.exchange()
    copy.add_to(number, question)
    copy.add_to(number + 1, answer, first=True)
    return copy.case(change, (number + 1,))


def _groundless_amount(copy: Copy) -> int:
    """An amount that appears nowhere in the call or the facts, and is no sum of listed prices."""
    written = copy.source.model_dump_json() + copy.facts.model_dump_json()
    taken = {float(digits) for digits in re.findall(r"(?<!\d)\d{2,3}(?!\d)", written)}
    prices = [0, *(price.amount for price in _prices(copy)[:MOST_SUMMED])]
    for one, other in combinations_with_replacement(prices, 2):
        taken |= {abs(one - other), *(one + other + third for third in prices)}
    return copy.one_of([n for n in range(35, 700) if n % 10 in (0, 5, 9) and n not in taken])


def _spoken(copy: Copy, amount: float) -> str:
    currency = copy.facts.currency or next((p.currency for p in _prices(copy) if p.currency), "USD")
    unit, symbol = copy.wording["units"].get(currency, currency), _SYMBOLS.get(currency)
    figure = f"{amount:,.2f}".removesuffix(".00")
    if copy.language != "en":
        return f"{figure.replace(',', '').replace('.', ',')} {unit}"
    forms = [f"{symbol}{figure}", f"{figure} {unit}"] if symbol else [f"{figure} {unit}"]
    if amount == int(amount) and 0 < amount < 1000:
        hundreds, rest = divmod(int(amount), 100)
        parts = [f"{_WORDS[hundreds]} hundred"] if hundreds else []
        if rest:
            parts.append(_WORDS.get(rest) or f"{_WORDS[rest - rest % 10]}-{_WORDS[rest % 10]}")
        forms.append(f"{' and '.join(parts)} {unit}")
    return copy.random.choice(forms)
