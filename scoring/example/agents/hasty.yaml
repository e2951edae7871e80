kind: python
description: Shorter, quicker turns, and keeps more calls away from the office.
respond: wren.agent:respond
handlers: wren.handlers:handle
rules: rules/hasty.yaml
greeting: Juniper Creek Air and Plumbing, this is Wren. What can I help with?
settings:
  flakiness: 0  # Try 0.05 to make it vary from run to run, as a model does.
