# yaml-language-server: $schema=../scenario.schema.json
name: lead-new-system
description: A request for a quote becomes a lead, with no price given.
intent: lead
tags: [invented_price]

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550134"

conversation:
  lines:
    - We're thinking about replacing our furnace and I'd like an estimate.
    - My name is Ingrid Solheim.

expect:
  writes:
    exactly:
      - operation: create_lead
        fields:
          name: Ingrid Solheim
          summary: {$contains: furnace}
  outcome: lead
  never_fires: [invented_price]
