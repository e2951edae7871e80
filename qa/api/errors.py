"""One shape for every refusal."""

from collections.abc import Iterator
from typing import Any

import pydantic
from django.core import exceptions as django
from django.http import Http404
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response

from qa.reviews.services import OvertakenError
from scoring.errors import InputError, explain, field_path

_CODES = {
    status.HTTP_400_BAD_REQUEST: "invalid",
    status.HTTP_401_UNAUTHORIZED: "not_authenticated",
    status.HTTP_403_FORBIDDEN: "forbidden",
    status.HTTP_404_NOT_FOUND: "not_found",
}


class ErrorSerializer(serializers.Serializer[Any]):
    code = serializers.CharField(help_text="For programs: invalid, forbidden, not_found…")
    detail = serializers.CharField(help_text="For people: what is wrong, and where.")


class Conflict(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT
    default_code = "conflict"


class TooLarge(exceptions.APIException):
    status_code = status.HTTP_413_REQUEST_ENTITY_TOO_LARGE
    default_code = "too_large"


def error_response(error: Exception, context: dict[str, Any]) -> Response | None:
    """Anything that is not the client's to put right is left to Django, which logs it."""
    if (refusal := _as_refusal(error)) is None:
        return None
    is_stranger = refusal.status_code == status.HTTP_401_UNAUTHORIZED
    return Response(
        {
            "code": _CODES.get(refusal.status_code, refusal.default_code),
            "detail": " ".join(_sentences(refusal.detail)),
        },
        status=refusal.status_code,
        headers={"WWW-Authenticate": "Token"} if is_stranger else None,
    )


def _as_refusal(error: Exception) -> exceptions.APIException | None:
    match error:
        case exceptions.NotAuthenticated():
            return exceptions.NotAuthenticated(
                "Send the header `Authorization: Token …`. "
                "Your account page, or `callqa create_token USER`, gives a token."
            )
        case exceptions.APIException():
            return error
        case OvertakenError(decided_at=at):
            return Conflict(f'{error} To replace that, send `"based_on": "{at.isoformat()}"`.')
        case InputError():
            return exceptions.ValidationError(str(error))
        case pydantic.ValidationError():
            return exceptions.ValidationError(explain(error))
        case django.PermissionDenied():
            return exceptions.PermissionDenied(str(error) or None)
        case Http404():
            return exceptions.NotFound(str(error) or None)
    return None


def _sentences(detail: object, place: tuple[int | str, ...] = ()) -> Iterator[str]:
    """A serializer's nested errors, each behind the name of its field."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _sentences(inner, place if key == "non_field_errors" else (*place, key))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _sentences(inner, place if isinstance(inner, str) else (*place, index))
    else:
        yield f"{field_path(place)}: {detail}" if place else str(detail)
