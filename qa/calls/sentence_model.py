"""Fetching the local judge's sentence model without holding anything up."""

import logging
import threading
import time

from scoring.judges.local.model import SENTENCE_MODEL, never_wait
from scoring.pretrained_model import ModelUnavailableError

logger = logging.getLogger(__name__)

FIRST_WAIT_S, LONGEST_WAIT_S = 5, 900


def fetch_in_background() -> None:
    never_wait()
    threading.Thread(target=_fetch, name="sentence model", daemon=True).start()


def _fetch() -> None:
    wait = FIRST_WAIT_S
    while True:
        try:
            return SENTENCE_MODEL.fetch()
        except ModelUnavailableError as error:
            logger.warning("%s Trying again in %s s.", str(error), wait)
        time.sleep(wait)
        wait = min(wait * 2, LONGEST_WAIT_S)
