from qa.insights.models.follow_ups import Contact
from qa.insights.models.patterns import Occurrence, Pattern
from qa.insights.models.totals import Calendar, ChangedCall, CountedCall, DayTotal
