"""Wren, the example booking agent. It uses no model: a rules file decides how it behaves."""
