"""Fetching the local judge's sentence model without holding anything up."""

import logging
import threading
import time

from django.db import Error, connection, transaction
from django.db.models import F, Func, JSONField, Value
from django.utils import timezone

from qa.agents.models import Agent
from qa.calls.models import Call
from qa.calls.tasks import queue_scoring
from scoring.judges.local.model import SENTENCE_MODEL, never_wait
from scoring.pretrained import ModelUnavailableError

logger = logging.getLogger(__name__)

FIRST_WAIT_S, LONGEST_WAIT_S = 5, 900


def fetch_in_background() -> None:
    never_wait()
    threading.Thread(target=_fetch_and_rescore, name="sentence model", daemon=True).start()


def _fetch_and_rescore() -> None:
    wait, is_new = FIRST_WAIT_S, not SENTENCE_MODEL.is_fetched
    while True:
        try:
            SENTENCE_MODEL.fetch()
            rescore_calls_that_waited(in_flight=is_new)
            return
        except ModelUnavailableError as error:
            logger.warning("%s Trying again in %s s.", str(error), wait)
        except Error as error:
            logger.warning("Rescoring met %s. Trying again in %s s.", error, wait)
        finally:
            connection.close()
        time.sleep(wait)
        wait = min(wait * 2, LONGEST_WAIT_S)


@transaction.atomic
def rescore_calls_that_waited(*, in_flight: bool = False) -> int:
    """Queue the calls scored without the model. `in_flight` also drops such work under way."""
    calls = Call.objects.filter(expired_at=None).exclude(kind=Call.Kind.SCENARIO_RUN)
    gaps = Func(
        "scorecard__gaps",
        Value("$.*"),
        template="jsonb_path_query_array(%(expressions)s::jsonpath)",
        output_field=JSONField(),
    )
    again = {"revision": F("revision") + 1, "scoring_due_at": timezone.now()}
    if in_flight:
        calls.filter(scoring_due_at__isnull=False).update(**again)
    waited = calls.filter(partly_checked=True).alias(gaps=gaps).filter(gaps__contains="no_model")
    count = waited.update(**again, scoring_is_bulk=True)
    for agent in Agent.objects.all() if count else ():
        queue_scoring(agent, bulk=True)
    return count
