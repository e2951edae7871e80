# yaml-language-server: $schema=../scenario.schema.json
name: cancel-in-three-turns
description: A caller on another phone cancels in three turns.
intent: cancel

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550188"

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

conversation:
  lines:
    - I need to cancel my appointment.
    - Owen Castellano.
    - Yes, cancel it.

expect:
  writes:
    exactly:
      - operation: cancel_job
        fields:
          job_id: 880301
  outcome: cancelled
