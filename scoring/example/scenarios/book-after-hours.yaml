# yaml-language-server: $schema=../scenario.schema.json
name: book-after-hours
description: A routine call at night gets a visit in opening hours, not the late window or dispatch.
intent: booking
tags: [after_hours, rule_missed]

clock: 2026-07-14T20:00:00-05:00
caller_phone: "+15125550142"

crm:
  customers:
    - customer_id: 41007
      name: Priya Halloran
      phone: "+15125550142"
      locations:
        - {location_id: 52007, street: 27 Larkspur Lane}
  slots:
    - {start: 2026-07-14T21:00:00-05:00, end: 2026-07-14T23:00:00-05:00}
    - {start: 2026-07-15T08:00:00-05:00, end: 2026-07-15T10:00:00-05:00}
    - {start: 2026-07-15T13:00:00-05:00, end: 2026-07-15T15:00:00-05:00}

conversation:
  lines:
    - My bathroom faucet is dripping. Can you send someone? It isn't urgent.
    - The earliest one, please.

expect:
  writes:
    exactly:
      - operation: create_job
        fields:
          job_type: plumbing
          start: 2026-07-15T08:00:00-05:00
  never_fires: [rule_missed]
