"""The home page: how the agent is doing, and what needs a person today."""
