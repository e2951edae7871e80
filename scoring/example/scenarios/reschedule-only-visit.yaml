# yaml-language-server: $schema=../scenario.schema.json
name: reschedule-only-visit
description: The customer's one visit is moved to the window they ask for.
intent: reschedule

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550163"

crm:
  customers:
    - customer_id: 41012
      name: Owen Castellano
      phone: "+15125550163"
      locations:
        - {location_id: 52012, street: 904 Pecan Hollow Drive}
      appointments:
        - appointment_id: 990301
          job_id: 880301
          job_type: tune_up
          start: 2026-07-16T08:00:00-05:00
          end: 2026-07-16T10:00:00-05:00
  slots:
    - {start: 2026-07-15T08:00:00-05:00, end: 2026-07-15T10:00:00-05:00}
    - {start: 2026-07-15T13:00:00-05:00, end: 2026-07-15T15:00:00-05:00}
    - {start: 2026-07-17T13:00:00-05:00, end: 2026-07-17T15:00:00-05:00}

conversation:
  lines:
    - I can't make my appointment on Thursday.
    - Friday at one would be good.
    - That's all, thanks.

expect:
  writes:
    exactly:
      - operation: reschedule_appointment
        fields:
          appointment_id: 990301
          start: 2026-07-17T13:00:00-05:00
  outcome: rescheduled
