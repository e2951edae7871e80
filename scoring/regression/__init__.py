"""Scenarios, the agents that they test, and the rules that compare two agents."""
