"""What the OpenAPI schema says of every operation: its token, its role and its refusals."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import extend_schema_field

from qa.api.access import TokenAuthentication, role_needed
from qa.api.errors import ErrorSerializer
from qa.calls.filters import AnyOfFilter, YesOrNoFilter

# The generator cannot tell what these take.
extend_schema_field(str)(AnyOfFilter)
extend_schema_field(str)(YesOrNoFilter)


def file_body(json_body: Any) -> dict[str, Any]:
    """The request of a view that reads `posted_file`."""
    binary = {"type": "string", "format": "binary"}
    form = {"type": "object", "properties": {"file": binary}, "required": ["file"]}
    return {
        "application/json": json_body,
        "application/octet-stream": binary,
        "multipart/form-data": form,
    }


class Schema(AutoSchema):
    def _is_list_view(self, serializer: Any = None) -> bool:
        # A pydantic model has no `many=True` with which to say so.
        is_filtered = self.method == "GET" and hasattr(self.view, "filterset_class")
        return is_filtered or super()._is_list_view(serializer)

    def get_description(self) -> str:  # type: ignore[override]
        role = role_needed(self.view, self.method)
        details = super().get_description().partition("\n\n")[2]
        return f"{details}\n\nNeeds the {role} role.".strip()

    def get_summary(self) -> str:
        return " ".join(super().get_description().partition("\n\n")[0].split())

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
