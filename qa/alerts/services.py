from qa.agents.models import Agent
from qa.alerts.models import Alert
from qa.calls.models import Call


def raise_alert(
    *, agent: Agent, kind: str, key: str, text: str, path: str, call: Call | None = None
) -> None:
    """Have the next sweep send this, once for each key. Keep callers' details out of `text`.

    Give `call` if the text tells its verdict: sending it then ends a pending audit's blindness.
    """
    alert = Alert(agent=agent, kind=kind, key=key, text=text, path=path, call=call)
    Alert.objects.bulk_create([alert], ignore_conflicts=True)
