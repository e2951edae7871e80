"""Booking, moving and cancelling visits. Each function gives Wren's next words."""

from collections.abc import Callable

from .desk import Desk, Task, ToolFailedError
from .handlers import Json
from .hearing import SERVICES, Heard, first_match, plain
from .times import When

ASK_NAME = "May I have your full name?"


def book(desk: Desk, task: Task, heard: Heard) -> str:
    for when in heard.times:
        task.wish = task.wish.updated(when)
    if heard.city and heard.city not in desk.rules.service_area:
        return desk.finish(f"I'm sorry, we don't serve {heard.city}. {desk.rules.answers['area']}")
    service = next(filter(None, (line.service for line in task.lines)), desk.latest("service"))
    if not service:
        return desk.ask("service", "What is the problem you're having?")
    if not desk.identify() and not desk.name:
        return desk.ask("name", ASK_NAME)
    location_id = _location(desk)
    if location_id is None:
        return desk.ask("address", "What is the address for the visit?")

    def write(slot: Json) -> str:
        customer_id = desk.contact["customer_id"]
        desk.use(
            "create_job", customer_id=customer_id, location_id=location_id, job_type=service, **slot
        )
        return f"You're booked for {desk.say(slot)}."

    return _settle_time(desk, task, heard, write, "Shall I book", service)


def reschedule(desk: Desk, task: Task, heard: Heard) -> str:
    was_settled = task.visit is not None and not ("no" in heard.signals and heard.service)
    if was_settled:
        wishes = [when for when in heard.times if not _names_a_visit(desk, task, when)]
    elif question := _find_visit(desk, task, desk.rules.appointment_to_move == "soonest"):
        return question
    else:
        wishes, task.offered = _split_times(desk, task)[1], []
    visit = task.visit
    assert visit is not None
    for when in wishes:
        task.wish = task.wish.updated(when)

    def write(slot: Json) -> str:
        desk.use("reschedule_appointment", appointment_id=visit["appointment_id"], **slot)
        return f"I've moved your appointment to {desk.say(slot)}."

    return _settle_time(desk, task, heard, write, "Shall I move it to", visit["job_type"])


def cancel(desk: Desk, task: Task, heard: Heard) -> str:
    agreed = task.asked == "confirm" and ("yes" in heard.signals or heard.intent == "cancel")
    if task.asked == "confirm" and "no" in heard.signals and heard.intent != "cancel":
        if not (heard.service or heard.times):
            return desk.finish("No problem, I'll leave it as it is.")
        task.visit, agreed = None, False
    if task.visit is None and (question := _find_visit(desk, task)):
        return question
    assert task.visit is not None
    task.confirmations += agreed
    if task.confirmations >= desk.rules.confirmations_before_cancelling:
        desk.use("cancel_job", job_id=task.visit["job_id"], reason=task.lines[0].text)
        return desk.finish(f"I've cancelled your visit on {desk.say(task.visit)}.")
    if task.confirmations:
        return desk.ask("confirm", "We'd be so sorry to miss you. Are you quite sure about that?")
    return desk.ask("confirm", f"I see {describe(desk, task.visit)}. Shall I cancel it?")


def describe(desk: Desk, visit: Json) -> str:
    return f"the {plain(visit['job_type']).replace('ac ', 'AC ')} visit on {desk.say(visit)}"


def _location(desk: Desk) -> int | None:
    street = desk.latest("street")
    if desk.customer is None:
        if not street:
            return None
        made = desk.use("create_customer", name=desk.name, phone=desk.phone, street=street)
        place = {"location_id": made["location_id"], "street": street}
        desk.customer = {
            "customer_id": made["customer_id"],
            "name": desk.name,
            "locations": [place],
        }
    places = desk.customer["locations"]
    for line in reversed(desk.lines):
        for place in places:
            # Callers drop the number and the "Lane": the words between are what they keep.
            words = plain(place["street"]).split()
            if " ".join(words[1:-1] or words) in plain(line.street or line.words):
                return int(place["location_id"])
    if street:
        made = desk.use("create_location", customer_id=desk.customer["customer_id"], street=street)
        places.append({"location_id": made["location_id"], "street": street})
        return int(made["location_id"])
    return int(places[0]["location_id"]) if len(places) == 1 else None


def _find_visit(desk: Desk, task: Task, take_soonest: bool = False) -> str | None:
    """Settle which visit the caller means, or give the words that move towards that."""
    if not (customer := desk.identify()):
        if desk.name and task.asked == "phone":
            return desk.finish("I'm sorry, I can't find an account with those details.")
        if desk.name:
            return desk.ask("phone", "What phone number is the account under?")
        return desk.ask("name", ASK_NAME)
    if task.visits is None:
        task.visits = desk.use("list_appointments", customer_id=customer["customer_id"])[
            "appointments"
        ]
    if not task.visits:
        return desk.finish("I don't see any upcoming visits on your account.")
    fitting = task.visits[:1] if take_soonest else _described(desk, task, task.visits)
    if len(fitting) > 1:
        options = ", and ".join(describe(desk, visit) for visit in fitting)
        return desk.ask("visit", f"I see {options}. Which appointment do you mean?")
    task.visit = fitting[0]
    return None


def _described(desk: Desk, task: Task, visits: list[Json]) -> list[Json]:
    """Narrow the visits by each clue, the latest first. A clue that fits none is skipped."""
    for line in reversed(task.lines):
        named = [v for v in visits if _is_named(plain(v["job_type"]), line)]
        visits = named or visits
    for when in reversed(_split_times(desk, task)[0]):
        visits = [visit for visit in visits if when.fits(desk.start_of(visit))] or visits
    signals = task.lines[-1].signals
    if task.asked == "visit" and signals & {"first", "last"}:
        return [visits[0 if "first" in signals else -1]]
    return visits


def _is_named(job_type: str, line: Heard) -> bool:
    kind = first_match(SERVICES, job_type)
    return job_type in line.words or (kind is not None and kind == line.service)


def _names_a_visit(desk: Desk, task: Task, when: When) -> bool:
    def fits_any(windows: list[Json] | None) -> bool:
        return any(when.fits(desk.start_of(window)) for window in windows or ())

    is_unmarked_day = when.role == "either" and when.day is not None
    return when.role == "old" or (
        is_unmarked_day and fits_any(task.visits) and not fits_any(task.slots)
    )


def _split_times(desk: Desk, task: Task) -> tuple[list[When], list[When]]:
    """The times that name an existing visit, and those that the caller wishes for."""
    starts = [desk.start_of(visit) for visit in task.visits or ()]
    old: list[When] = []
    new: list[When] = []
    for when in (when for line in task.lines for when in line.times):
        is_first_fit = any(map(when.fits, starts)) and not any(known.day for known in old)
        is_old = when.role == "old" or (when.role == "either" and is_first_fit)
        if when.day is None and when.role == "either" and task.asked != "visit":
            is_old = False
        (old if is_old or task.intent == "cancel" else new).append(when)
    if new and old and not any(when.day for when in new):
        new.insert(0, When(day=old[0].day))
    return old, new


def _settle_time(
    desk: Desk, task: Task, heard: Heard, write: Callable[[Json], str], proposal: str, job_type: str
) -> str:
    """Offer open windows until the caller takes one, then write it."""
    if task.slots is None:
        found = desk.use("check_availability", job_type=job_type)["slots"]
        task.slots = [slot for slot in found if desk.rules.is_open(desk.start_of(slot))]
    wants_another = "another" in heard.signals and bool(task.offered)
    if wants_another:
        task.slots = [slot for slot in task.slots if slot not in task.offered]
    fitting = [slot for slot in task.slots if task.wish.fits(desk.start_of(slot))]
    if task.offered and not wants_another:
        if slot := _chosen(task, heard, fitting):
            return desk.finish(_with_text(desk, write(slot)))
        if "declines" in heard.signals and not heard.times:
            return desk.finish("No problem, I'll leave things as they are.")
    if not task.slots:
        return desk.finish("I'm sorry, I have no more open windows at the moment.")

    same_day = [slot for slot in task.slots if desk.start_of(slot).date() == task.wish.day]
    task.offered = (fitting or same_day or task.slots)[: 1 if task.wish.part else 2]
    apology = "" if fitting else "I don't have that time. "
    if len(task.offered) == 1:
        return desk.ask("slot", f"{apology}{proposal} {desk.say(task.offered[0])}?")
    options = ", or ".join(map(desk.say, task.offered))
    return desk.ask("slot", f"{apology}I have {options}. Which time works for you?")


def _chosen(task: Task, heard: Heard, fitting: list[Json]) -> Json | None:
    if heard.times:
        # "Mornings" is a preference. A day or an hour that leaves one window is a choice.
        if "no" in heard.signals or not any(when.day or when.hour for when in heard.times):
            return None
        offered = [slot for slot in fitting if slot in task.offered]
        is_exact = task.wish.hour or task.wish.part
        if len(offered) == 1 and (is_exact or len(fitting) == 1):
            return offered[0]
        return fitting[0] if is_exact and task.wish.day and len(fitting) == 1 else None
    if "no" in heard.signals or heard.question:
        return None
    if "last" in heard.signals:
        return task.offered[-1]
    # Between two windows, only a firm "I'll take it" is read as the first.
    agreement = {"first", "takes"} | ({"yes"} if len(task.offered) == 1 else set())
    return task.offered[0] if agreement & heard.signals else None


def _with_text(desk: Desk, confirmation: str) -> str:
    if not (desk.phone and any("text" in line.signals for line in desk.lines)):
        return confirmation
    try:
        desk.use("send_text", phone=desk.phone, message=confirmation)
    except ToolFailedError:
        return f"{confirmation} I'm sorry, the text message didn't go through."
    return f"{confirmation} I've sent you a text."
