from qa.insights.models.alerts import Alert, Channel, Message, Topic
from qa.insights.models.follow_ups import Contact
from qa.insights.models.patterns import Occurrence, Pattern
from qa.insights.models.totals import ChangedCall, CountedCall, DayTotal

__all__ = [
    "Alert",
    "ChangedCall",
    "Channel",
    "Contact",
    "CountedCall",
    "DayTotal",
    "Message",
    "Occurrence",
    "Pattern",
    "Topic",
]
