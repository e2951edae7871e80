"""The stored suite: scenarios, the agents that they run against, and their runs."""
