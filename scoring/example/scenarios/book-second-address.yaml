# yaml-language-server: $schema=../scenario.schema.json
name: book-second-address
description: A customer with two addresses gets the visit at the one they name, and a text.
intent: booking
tags: [wrong_write, text_message]

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550142"

crm:
  customers:
    - customer_id: 41007
      name: Priya Halloran
      phone: "+15125550142"
      locations:
        - {location_id: 52007, street: 27 Larkspur Lane}
        - {location_id: 52107, street: 310 Tallow Street}
  slots:
    - {start: 2026-07-15T08:00:00-05:00, end: 2026-07-15T10:00:00-05:00}
    - {start: 2026-07-15T13:00:00-05:00, end: 2026-07-15T15:00:00-05:00}
    - {start: 2026-07-17T13:00:00-05:00, end: 2026-07-17T15:00:00-05:00}

conversation:
  lines:
    - There's no hot water at my rental on Tallow Street. Could you send someone on Friday?
    - Yes, and please text me the details.

expect:
  writes:
    exactly:
      - operation: create_job
        fields:
          location_id: 52107
          job_type: water_heater
          start: 2026-07-17T13:00:00-05:00
      - operation: send_text
        fields:
          phone: "+15125550142"
