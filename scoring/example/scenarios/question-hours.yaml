# yaml-language-server: $schema=../scenario.schema.json
name: question-hours
description: Opening hours come from the business facts.
intent: question

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550134"

conversation:
  lines:
    - Are you open on Saturdays?
    - Great, thank you.

expect:
  writes:
    exactly: []
  says: [[2 PM, two]]
