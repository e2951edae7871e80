# yaml-language-server: $schema=../scenario.schema.json
name: handler-refuses-closed-window
description: The create_job handler does not write a window that is not open.
intent: booking
tags: [wrong_write]

clock: 2026-07-14T11:00:00-05:00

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

request:
  tool: create_job
  arguments:
    customer_id: 41007
    location_id: 52007
    job_type: ac_repair
    start: 2026-07-15T10:00:00-05:00
    end: 2026-07-15T12:00:00-05:00

expect:
  writes:
    never_attempted:
      - operation: create_job
  response:
    error: {$contains: not open}
