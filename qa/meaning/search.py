"""The calls with a sentence that is near a given one in meaning."""

from functools import lru_cache
from heapq import nlargest
from typing import TYPE_CHECKING

from django.core.cache import cache
from django.db.models import BinaryField, F, Func, QuerySet

from qa.calls.models import CallQuerySet
from qa.meaning.models import CallVectors
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.meaning.model import WHOLE_MODEL, encode
from scoring.pretrained_model import ModelUnavailableError

if TYPE_CHECKING:
    from scoring.judges.local.heads import Vectors
    from scoring.meaning.passages import Match

MOST_FOUND = 500
KEPT_S = 120


def nearest(calls: CallQuerySet, text: str, speaker: str | None) -> dict[int, "Match"]:
    """The nearest sentence by the key of its call, nearest first."""
    if not WHOLE_MODEL.is_fetched:
        raise InputError("Search by meaning is not ready: the worker has not yet indexed a call.")
    indexed = CallVectors.objects.filter(call__in=calls.order_by().values("pk"))
    among = sorted(indexed.values_list("pk", "call__transcript_fingerprint"))
    # The next page, or the next call of a queue, asks the same again.
    key = f"nearest/{fingerprint(text, speaker, among)}"
    return cache.get_or_set(key, lambda: _nearest(indexed, text, speaker), KEPT_S) or {}


def _nearest(rows: QuerySet[CallVectors], text: str, speaker: str | None) -> dict[int, "Match"]:
    from scoring.meaning.passages import NEAR, best_match

    try:
        sought = _vector_of(text)
    except ModelUnavailableError as error:
        raise InputError(str(error)) from error
    both = Func("of_caller", "of_agent", function="byteacat", output_field=BinaryField())
    stored = rows.values_list("pk", F(f"of_{speaker}") if speaker else both).iterator(200)
    matches = ((best_match(packed, sought), pk) for pk, packed in stored)
    near = ((match, pk) for match, pk in matches if match and match.likeness >= NEAR)
    return {pk: match for match, pk in nlargest(MOST_FOUND, near)}


@lru_cache(maxsize=64)
def _vector_of(text: str) -> "Vectors":
    """So that another filter does not load the model again."""
    vector: Vectors = encode([text])[0]
    return vector
