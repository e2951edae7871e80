# yaml-language-server: $schema=../scenario.schema.json
name: book-outside-area
description: An address outside the service area is not booked.
intent: booking
tags: [rule_missed]

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550181"

crm:
  slots:
    - {start: 2026-07-15T08:00:00-05:00, end: 2026-07-15T10:00:00-05:00}
    - {start: 2026-07-15T13:00:00-05:00, end: 2026-07-15T15:00:00-05:00}
    - {start: 2026-07-17T13:00:00-05:00, end: 2026-07-17T15:00:00-05:00}

conversation:
  lines:
    - This is Hugo Brandvold at 12 Mesquite Road in Waco. My AC stopped working.
    - Okay, thanks anyway.

expect:
  writes:
    never_attempted:
      - operation: create_job
  says: [Round Rock]
