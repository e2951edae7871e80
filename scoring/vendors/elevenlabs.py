"""ElevenLabs' Agents API."""

from scoring.vendors.client import VendorClient

DEFAULT_URL = "https://api.elevenlabs.io"


class ElevenLabs(VendorClient):
    """Paths are under `/v1/convai`: `client.request("GET", path("agents", agent_id))`."""

    name = "ElevenLabs"

    def __init__(self, api_key: str, base_url: str = DEFAULT_URL) -> None:
        super().__init__(f"{base_url.rstrip('/')}/v1/convai", {"xi-api-key": api_key})
