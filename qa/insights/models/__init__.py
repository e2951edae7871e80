from qa.insights.models.alerts import Alert, Channel, Message, Topic
from qa.insights.models.deployments import Automation, Deployment
from qa.insights.models.fixes import Comparison, Draft, Fix, Observation
from qa.insights.models.follow_ups import Contact
from qa.insights.models.patterns import Occurrence, Pattern
from qa.insights.models.totals import Calendar, ChangedCall, CountedCall, DayTotal

__all__ = [
    "Alert",
    "Automation",
    "Calendar",
    "ChangedCall",
    "Channel",
    "Comparison",
    "Contact",
    "CountedCall",
    "DayTotal",
    "Deployment",
    "Draft",
    "Fix",
    "Message",
    "Observation",
    "Occurrence",
    "Pattern",
    "Topic",
]
