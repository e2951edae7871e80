kind: python
description: A warmer tone, and makes sure that a caller really wants to cancel.
respond: wren.agent:respond
handlers: wren.handlers:handle
rules: rules/gentle.yaml
greeting: Juniper Creek Air and Plumbing, this is Wren. What can I help with?
settings:
  flakiness: 0  # Try 0.05 to make it vary from run to run, as a model does.
