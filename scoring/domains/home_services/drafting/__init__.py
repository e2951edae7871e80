"""Drafting a scenario on the fake CRM from a call."""
