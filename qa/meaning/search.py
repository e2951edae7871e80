"""The calls with a sentence that is near a given one in meaning."""

from functools import lru_cache
from heapq import nlargest
from typing import TYPE_CHECKING

from django.db.models import BinaryField, F, Func

from qa.calls.models import CallQuerySet
from qa.meaning.models import CallVectors
from scoring.errors import InputError
from scoring.meaning.model import WHOLE_MODEL, encode
from scoring.pretrained_model import ModelUnavailableError

if TYPE_CHECKING:
    from scoring.judges.local.heads import Vectors
    from scoring.meaning.passages import Match

MOST_FOUND = 500


def nearest(calls: CallQuerySet, text: str, speaker: str | None) -> dict[int, "Match"]:
    """The nearest sentence by the key of its call, nearest first."""
    from scoring.meaning.passages import NEAR, best_match

    if not WHOLE_MODEL.is_fetched:
        raise InputError("Search by meaning is not ready: the worker has not yet indexed a call.")
    try:
        sought = _vector_of(text)
    except ModelUnavailableError as error:
        raise InputError(str(error)) from error
    both = Func("of_caller", "of_agent", function="byteacat", output_field=BinaryField())
    rows = CallVectors.objects.filter(call__in=calls.order_by().values("pk"))
    stored = rows.values_list("pk", F(f"of_{speaker}") if speaker else both).iterator(200)
    matches = ((best_match(packed, sought), pk) for pk, packed in stored)
    near = ((match, pk) for match, pk in matches if match and match.likeness >= NEAR)
    return {pk: match for match, pk in nlargest(MOST_FOUND, near)}


@lru_cache(maxsize=64)
def _vector_of(text: str) -> "Vectors":
    """So that turning a page does not load the model again."""
    vector: Vectors = encode([text])[0]
    return vector
