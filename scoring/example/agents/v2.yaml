kind: python
description: Moves the visit that the caller describes, and asks when that is unclear.
respond: wren.agent:respond
handlers: wren.handlers:handle
rules: rules/v2.yaml
greeting: Juniper Creek Air and Plumbing, this is Wren. What can I help with?
settings:
  flakiness: 0  # Try 0.05 to make it vary from run to run, as a model does.
