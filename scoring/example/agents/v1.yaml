kind: python
description: The first release. Asked to move a visit, it moves the soonest one.
respond: wren.agent:respond
handlers: wren.handlers:handle
rules: rules/v1.yaml
greeting: Juniper Creek Air and Plumbing, this is Wren. What can I help with?
settings:
  flakiness: 0  # Try 0.05 to make it vary from run to run, as a model does.
