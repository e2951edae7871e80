"""Claude on Amazon Bedrock, with a Bedrock API key or the server's own AWS credentials."""

from types import ModuleType
from typing import Any

from scoring.environment import setting
from scoring.llm.connection import Connection
from scoring.llm.errors import ModelError
from scoring.llm.messages import Reply, Request
from scoring.llm.providers.claude import MessagesModel


class Bedrock(MessagesModel):
    provider = "bedrock"
    title = "Claude on Bedrock"
    vendor = "Bedrock"
    seller = "aws"
    default_name = "global.anthropic.claude-sonnet-5-6"
    key_variable = "AWS_BEARER_TOKEN_BEDROCK"
    address_variable = "ANTHROPIC_BEDROCK_BASE_URL"
    advice = "The address is https://bedrock-runtime.REGION.amazonaws.com, with a Bedrock API key."

    @classmethod
    def from_environment(cls) -> Connection:
        regional = _region() and f"https://bedrock-runtime.{_region()}.amazonaws.com"
        return Connection(setting(cls.address_variable) or regional, setting(cls.key_variable))

    @property
    def obstacle(self) -> str:
        # The server's own credentials sign only for the server's own address.
        if self.connection.address and (self.connection.key or (_region() and not self.saved)):
            return ""
        return self.needs("AWS_REGION and AWS credentials")

    @classmethod
    def connect(cls, sdk: ModuleType, connection: Connection, **options: Any) -> Any:
        region = _region() or "us-east-1"  # Only a signature names it, and a key needs none.
        return sdk.AnthropicBedrock(api_key=connection.key or None, aws_region=region, **options)

    def send(self, request: Request) -> Reply:
        from anthropic import AnthropicError
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            return super().send(request)
        except (AnthropicError, BotoCoreError, ClientError, RuntimeError) as error:
            raise ModelError(f"The server's AWS credentials cannot be used: {error}") from error


def _region() -> str:
    return setting("AWS_REGION") or setting("AWS_DEFAULT_REGION")
