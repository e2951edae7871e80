# Needs ANTHROPIC_API_KEY. With no `tools`, the model is offered the fake CRM's operations.
kind: claude
description: Wren played by Claude, with its tool calls sent to the same handlers.
model: claude-haiku-5-5
prompt: prompt.md
handlers: wren.handlers:handle
greeting: Juniper Creek Air and Plumbing, this is Wren. What can I help with?
