"""What the OpenAPI schema says of every operation: its token, its role and its refusals."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema

from qa.api.access import TokenAuthentication, role_needed
from qa.api.errors import ErrorSerializer


class Schema(AutoSchema):
    def get_description(self) -> str:
        role = role_needed(self.view, self.method)
        return f"{super().get_description()}\n\nNeeds the {role} role.".strip()

    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        if operation := super().get_operation(*args, **kwargs):
            error = self.resolve_serializer(ErrorSerializer, "response").ref
            operation["responses"]["4XX"] = {
                "description": "Refused, with the cause.",
                "content": {"application/json": {"schema": error}},
            }
        return operation


class TokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {
            "type": "http",
            "scheme": "bearer",
            "description": "`Authorization: Token …` and `Authorization: Bearer …` both work.",
        }
