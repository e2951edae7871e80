"""Logging in by OpenID Connect. It admits only those whom an admin has invited."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from qa.accounts.models import User
from qa.accounts.services import record_event
from scoring.errors import InputError

logger = logging.getLogger(__name__)

TIMEOUT_S = 10


def send_to_provider(request: HttpRequest, *, back_to: str) -> HttpResponse:
    """The state, the nonce and the PKCE verifier wait in the session."""
    with _provider() as provider:
        response: HttpResponse = provider.authorize_redirect(request, back_to)
    return response


def user_from_provider(request: HttpRequest) -> User:
    with _provider() as provider:
        token = provider.authorize_access_token(request)
        claims = token["userinfo"]  # Those of the ID token, which the library has checked.
        if "email_verified" not in claims and "userinfo_endpoint" in provider.server_metadata:
            claims = provider.userinfo(token=token)
    return _admit(claims)


@transaction.atomic
def _admit(claims: Mapping[str, Any]) -> User:
    identity = {"oidc_issuer": settings.CALLQA_OIDC["issuer"], "oidc_subject": claims["sub"]}
    user = User.objects.filter(**identity).first() or _link(claims, identity)
    if not user.is_active:
        raise InputError("Your account is deactivated. Ask an admin.")
    return user


def _link(claims: Mapping[str, Any], identity: dict[str, str]) -> User:
    """An address can pass to someone else, so it serves only until its user is linked."""
    email = str(claims.get("email") or "")
    if not email or claims.get("email_verified") not in (True, "true"):
        raise InputError("Your provider has not verified your email address, so it cannot be used.")
    unlinked = User.objects.filter(is_active=True).exclude(oidc_issuer=identity["oidc_issuer"])
    # Not `iexact`, by which the database takes some letters of other alphabets for these.
    found = [one for one in unlinked.select_for_update(no_key=True) if _same(one.email, email)]
    if len(found) != 1:
        raise InputError(f"No one account is waiting for {email}. Ask an admin to invite you.")
    (user,) = found
    user.oidc_issuer, user.oidc_subject = identity["oidc_issuer"], identity["oidc_subject"]
    user.save(update_fields=list(identity))
    record_event(user=user, action="user.linked", subject=user.username, issuer=user.oidc_issuer)
    return user


def _same(email: str, other: str) -> bool:
    return email.encode().lower() == other.encode().lower()


@contextmanager
def _provider() -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.django_client import OAuth

    options = settings.CALLQA_OIDC
    provider = OAuth().register(
        "provider",
        client_id=options["client_id"],
        client_secret=options["client_secret"],
        server_metadata_url=f"{options['issuer'].rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": "openid email",
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_S,
        },
    )
    try:
        if provider.load_server_metadata()["issuer"].rstrip("/") != options["issuer"].rstrip("/"):
            raise InputError("The provider has another issuer than CALLQA_OIDC_ISSUER names.")
        yield provider
    except InputError:
        raise
    except (AuthlibBaseError, OSError, KeyError, ValueError) as error:
        cause = getattr(error, "error", None) or type(error).__name__
        logger.warning("A login by OpenID Connect failed: %.60r", cause)
        raise InputError(
            f"Logging in with {options['name']} did not work. Try again, or tell an admin."
        ) from error
