"""Reading the totals as a page does."""

from datetime import date

from qa.insights.history import load_history
from qa.insights.periods import Period
from qa.insights.totals import count_all_changes

JULY = Period(date(2026, 7, 1), date(2026, 7, 31))


def history(agent, user=None, period=JULY):
    count_all_changes(agent)
    return load_history(agent, period, user)
