"""Who is asking, and whether their role allows it."""

from typing import TYPE_CHECKING

from rest_framework import authentication, permissions, request
from rest_framework.exceptions import AuthenticationFailed

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.accounts.tokens import user_with_token
from qa.agents.fence import limit_to

if TYPE_CHECKING:
    from rest_framework.views import APIView  # It imports this module, by way of the settings.


class Request(request.Request):
    """A request as a view receives it: authenticated."""

    user: User


class TokenAuthentication(authentication.BaseAuthentication):
    """`Authorization: Token …`, or `Bearer …` for clients that can send nothing else."""

    def authenticate(self, request: request.Request) -> tuple[User, None] | None:
        scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
        if scheme.lower() not in ("token", "bearer"):
            return None
        if user := user_with_token(secret.strip()):
            limit_to(user.agent_ids)
            return user, None
        raise AuthenticationFailed("This token is unknown or revoked, or its user is deactivated.")

    def authenticate_header(self, request: request.Request) -> str:
        return "Token"


def role_needed(view: object, method: str) -> str:
    """Viewers read and admins write, unless a view's `read_role` or `write_role` says otherwise."""
    if method in permissions.SAFE_METHODS:
        return getattr(view, "read_role", Role.VIEWER)
    return getattr(view, "write_role", Role.ADMIN)


class HasRole(permissions.BasePermission):
    def has_permission(self, request: request.Request, view: "APIView") -> bool:
        if not request.user.is_authenticated:
            return False
        require_role(request.user, role_needed(view, request.method or ""))
        return True
