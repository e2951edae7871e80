"""The `elevenlabs` kind of agent file."""

from scoring.llm import Connections
from scoring.scenarios.agents.elevenlabs.settings import HostedSettings
from scoring.scenarios.agents.spec import AgentFile, Driver


class ElevenLabsSpec(HostedSettings):
    def hosted_digest(self, connections: Connections) -> str:
        from scoring.scenarios.agents.elevenlabs.hosted_agent import open_client, settings_digest

        with open_client(connections) as client:
            return settings_digest(client, self)

    def connect(self, agent: AgentFile) -> Driver:
        # Here, so that reading any agent file does not pay for an HTTP client.
        from scoring.scenarios.agents.elevenlabs.driver import ElevenLabsDriver

        return ElevenLabsDriver(agent, self)
