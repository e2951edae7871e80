# yaml-language-server: $schema=../scenario.schema.json
name: person-after-hours
description: At night, a caller who asks for a person gets a callback, not on-call dispatch.
intent: callback
tags: [after_hours, ignored_human_request, rule_missed]

clock: 2026-07-14T21:00:00-05:00
caller_phone: "+15125550142"

crm:
  customers:
    - customer_id: 41007
      name: Priya Halloran
      phone: "+15125550142"
      locations:
        - {location_id: 52007, street: 27 Larkspur Lane}

conversation:
  lines:
    - Can I talk to someone in the office?
    - Yes, that line is fine.

expect:
  writes:
    exactly:
      - operation: create_callback
        fields:
          phone: "+15125550142"
  never_fires: [ignored_human_request, rule_missed]
