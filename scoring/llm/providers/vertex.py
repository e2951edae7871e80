"""Claude on Google's Vertex AI, with the server's application default credentials."""

from types import ModuleType
from typing import Any

from scoring.environment import setting
from scoring.llm.connection import Connection
from scoring.llm.errors import ModelError
from scoring.llm.messages import Reply, Request
from scoring.llm.providers.claude import Claude, MessagesModel

PROJECT = "ANTHROPIC_VERTEX_PROJECT_ID"


class Vertex(MessagesModel):
    provider = "vertex"
    title = "Claude on Vertex"
    vendor = "Vertex"
    seller = "google"
    default_name = Claude.default_name
    key_variable = "GOOGLE_APPLICATION_CREDENTIALS"
    address_variable = "ANTHROPIC_VERTEX_BASE_URL"
    takes_saved_key = False
    advice = f"It uses the server's Google credentials. Set {PROJECT} and CLOUD_ML_REGION there."

    @classmethod
    def from_environment(cls) -> Connection:
        return Connection(setting(cls.address_variable))

    @property
    def obstacle(self) -> str:
        return "" if setting(PROJECT) else f"{self.title} needs {PROJECT} on the server."

    @classmethod
    def connect(cls, sdk: ModuleType, connection: Connection, **options: Any) -> Any:
        return sdk.AnthropicVertex(
            project_id=setting(PROJECT),
            region=setting("CLOUD_ML_REGION") or "global",
            access_token=connection.key or None,
            **options,
        )

    def send(self, request: Request) -> Reply:
        from google.auth.exceptions import GoogleAuthError, TransportError

        try:
            return super().send(request)
        except GoogleAuthError as error:
            cause = f"The server's Google credentials cannot be used: {error}"
            raise ModelError(cause, retryable=isinstance(error, TransportError)) from error
