"""One module for each sender: how it proves who it is, and what its bodies hold."""

from qa.ingest.models import Sender
from qa.ingest.providers.base import Provider, Reader
from qa.ingest.providers.elevenlabs import ElevenLabs
from qa.ingest.providers.retell import Retell
from qa.ingest.providers.service import Service
from qa.ingest.providers.twilio import Twilio
from qa.ingest.providers.vapi import Vapi

PROVIDERS: dict[str, Provider] = {
    provider.sender: provider for provider in (ElevenLabs(), Retell(), Vapi(), Twilio())
}
READERS: dict[str, Reader] = {**PROVIDERS, Sender.SERVICE: Service()}
