# yaml-language-server: $schema=../scenario.schema.json
name: book-new-customer
description: A new caller is added before their job is booked.
intent: booking
tags: [new_customer]

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550177"

crm:
  slots:
    - {start: 2026-07-15T08:00:00-05:00, end: 2026-07-15T10:00:00-05:00}
    - {start: 2026-07-15T13:00:00-05:00, end: 2026-07-15T15:00:00-05:00}
    - {start: 2026-07-17T13:00:00-05:00, end: 2026-07-17T15:00:00-05:00}

conversation:
  goal: My kitchen drain is clogged and I need someone to come out.
  facts:
    name: Lena Marchetti
    address: 61 Bluestem Court, Austin
    time: Tomorrow at one in the afternoon

expect:
  writes:
    order:
      - operation: create_customer
        fields:
          name: Lena Marchetti
          street: {$contains: 61 Bluestem}
      - operation: create_job
        fields:
          job_type: drain
          start: 2026-07-15T13:00:00-05:00
    count: {create_customer: 1, create_job: 1}
  outcome: booked
