"""Scenarios, the world that they run in, and the agents that they test."""
