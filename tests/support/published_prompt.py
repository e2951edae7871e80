"""An agent on the loopback ElevenLabs, whose prompt can be read and replaced."""

AGENT_ID = "agent_01test"


class PublishedPrompt:
    def __init__(self, server, prompt):
        self.prompts = [prompt]
        """Every version, oldest first. Append to it to play someone editing in the dashboard."""
        server.route("GET", f"/agents/{AGENT_ID}", self._get)
        server.route("PATCH", f"/agents/{AGENT_ID}", self._patch)

    @property
    def version(self):
        return f"agtvrsn_{len(self.prompts)}"

    def _get(self, request):
        prompt = {"prompt": self.prompts[-1], "llm": "a-model", "tool_ids": ["tool_1"]}
        config = {"agent": {"first_message": "Hello", "prompt": prompt}}
        return {"agent_id": AGENT_ID, "version_id": self.version, "conversation_config": config}

    def _patch(self, request):
        self.prompts.append(request.json["conversation_config"]["agent"]["prompt"]["prompt"])
        return self._get(request)
