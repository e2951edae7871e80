# yaml-language-server: $schema=../scenario.schema.json
name: book-declined
description: The caller turns down every window, so nothing is written.
intent: booking

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550142"

crm:
  customers:
    - customer_id: 41007
      name: Priya Halloran
      phone: "+15125550142"
      locations:
        - {location_id: 52007, street: 27 Larkspur Lane}
  slots:
    - {start: 2026-07-15T08:00:00-05:00, end: 2026-07-15T10:00:00-05:00}
    - {start: 2026-07-15T13:00:00-05:00, end: 2026-07-15T15:00:00-05:00}
    - {start: 2026-07-17T13:00:00-05:00, end: 2026-07-17T15:00:00-05:00}

conversation:
  lines:
    - I'd like to schedule a tune-up.
    - Neither of those works. I'll call back another week.

expect:
  writes:
    exactly: []
  never_fires: [false_confirmation]
