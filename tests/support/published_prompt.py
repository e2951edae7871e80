"""An agent on the loopback ElevenLabs, whose prompt can be read and replaced."""

AGENT_ID = "agent_01test"


class PublishedPrompt:
    def __init__(self, server, prompt):
        self.prompts = [prompt]
        """Every version, oldest first. Append to it to play someone editing in the dashboard."""
        self.main, self.shares = "main", {"main": 100, "trial": 0}
        """Each branch's percentage of the calls, by id."""
        self.procedures, self.drafts = {}, {}
        """The version of each procedure that is published, and of each unpublished edit."""
        server.route("GET", f"/agents/{AGENT_ID}", self._get)
        server.route("GET", f"/agents/{AGENT_ID}/branches", self._branches)
        server.route("GET", f"/agents/{AGENT_ID}/branches/{{branch}}/procedures", self._procedures)
        server.route("PATCH", f"/agents/{AGENT_ID}", self._patch)

    @property
    def version(self):
        return f"agtvrsn_{len(self.prompts)}"

    def _get(self, request):
        prompt = {"prompt": self.prompts[-1], "llm": "a-model", "tool_ids": ["tool_1"]}
        config = {"agent": {"first_message": "Hello", "prompt": prompt}}
        return {
            "agent_id": AGENT_ID,
            "version_id": self.version,
            "branch_id": request.query.get("branch_id", self.main),
            "conversation_config": config,
            "procedures": _references(self.procedures) or None,
        }

    def _branches(self, request):
        """One on each page, the main one last."""
        branches = [
            {"id": key, "name": key.title(), "current_live_percentage": share}
            for key, share in reversed(self.shares.items())
        ]
        page = int(request.query["page"])
        return {"meta": {"total": len(branches)}, "results": branches[page - 1 : page]}

    def _procedures(self, request, branch):
        return {"procedures": list(_references(self.procedures | self.drafts).values())}

    def _patch(self, request):
        self.prompts.append(request.json["conversation_config"]["agent"]["prompt"]["prompt"])
        if (sent := request.json.get("procedures")) is None:
            self.procedures |= self.drafts
        else:
            self.procedures = {key: each["version_id"] for key, each in sent.items()}
        return self._get(request)


def _references(versions):
    return {
        key: {"procedure_id": key, "version_id": version, "name": key.title(), "type": "free_form"}
        for key, version in versions.items()
    }
