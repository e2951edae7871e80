"""The weekly digest: the figures of seven whole days, and the five fixes worth most."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta

from qa.agents.models import Agent
from qa.alerts.conditions import ongoing_alerts
from qa.alerts.messages import link
from qa.alerts.models import Channel, Message, Topic
from qa.alerts.outbox import send_message
from qa.insights.conversion import conversion_title
from qa.insights.figures import Figures
from qa.insights.history import History, load_shared_history
from qa.insights.patterns import ranked_patterns
from qa.insights.periods import Period
from qa.insights.totals import catch_up
from scoring.errors import printable
from scoring.figures import counted

SENT_AT = time(8, tzinfo=UTC)
TOP_FIXES = 5
FIXES_DAYS = 30
"""A small company's week holds too few calls to rank patterns by."""


def compose_due_digests(now: datetime) -> None:
    """From Monday morning on, so that a server which was off then sends it late, and once."""
    monday = now.date() - timedelta(days=now.weekday())
    due_at = datetime.combine(monday, SENT_AT)
    if now < due_at:
        return
    channels = Channel.objects.filter(topics__contains=[Topic.DIGEST], created_at__lt=due_at)
    for channel in channels.exclude(messages__week=monday):
        message = digest_for(channel, monday)
        message.week, message.created_at = monday, now
        message.save()
        send_message.enqueue(message.pk)


def digest_for(channel: Channel, today: date) -> Message:
    """An unsaved message about the seven days before `today`."""
    week = Period.ending(today - timedelta(days=1), days=7)
    in_use = [agent for agent in Agent.objects.all() if agent.calls.exists()]
    agents = [channel.agent] if channel.agent else in_use
    sections = ["\n".join(map(printable, _lines(channel, agent, week))) for agent in agents]
    body = "\n\n".join(sections) or "No calls have arrived yet."
    return Message(channel=channel, subject=f"Weekly digest, {week}", body=body)


def _lines(channel: Channel, agent: Agent, week: Period) -> Iterator[str]:
    is_up_to_date = catch_up(agent)
    history = load_shared_history(agent, week)
    earlier = load_shared_history(agent, Period.ending(week.first - timedelta(days=1), days=7))
    conversion = conversion_title(agent.current_rubric().rubric)
    yield agent.name
    before = _figures(earlier.overall, conversion) if earlier.overall.calls else {}
    for name, value in _figures(history.overall, conversion).items():
        yield f"- {name}: {value}." + (f" Week before: {before[name]}." if name in before else "")
    if history.is_provisional:
        yield "Scores are provisional: the judge has not been accepted."
    if history.withheld:
        yield f"Left out until audited: {counted(history.withheld, 'call')}."
    if not is_up_to_date:
        yield "The latest calls were still being counted."
    yield from (alert.text for alert in ongoing_alerts(agent))
    yield link(channel, agent.page_url("overview:index"))
    yield from _fixes(
        channel, load_shared_history(agent, Period.ending(week.last, days=FIXES_DAYS))
    )


def _figures(figures: Figures, conversion: str) -> dict[str, str]:
    mean = figures.mean()
    rates = {
        conversion: figures.conversion(),
        "Capped": figures.cap_state("capped"),
        "Partly checked": figures.partly_checked(),
        "Not scorable": figures.status("not_scorable"),
        "Incomplete": figures.status("incomplete"),
    }
    return (
        {"Calls": f"{figures.calls:,}"}
        | ({"Mean score": f"{mean}, {figures.coverage()}"} if mean.calls else {})
        | {name: str(rate) for name, rate in rates.items() if rate.total}
    )


def _fixes(channel: Channel, history: History) -> Iterator[str]:
    """Named from the rubric alone: a finding's own wording can hold a caller's details."""
    rubric = history.agent.current_rubric().rubric
    if top := ranked_patterns(history, rubric)[:TOP_FIXES]:
        yield ""
        yield f"Fix these first, from the last {FIXES_DAYS} days"
    for place, ranked in enumerate(top, 1):
        yield (
            f"{place}. {ranked.pattern.title(rubric)}: {counted(ranked.calls, 'call')} "
            f"({ranked.confirmed:,} confirmed), {counted(ranked.lost_bookings, 'booking')} lost, "
            f"{ranked.points:,.0f} points."
        )
        yield f"   {link(channel, ranked.pattern.get_absolute_url())}?period=30d"
