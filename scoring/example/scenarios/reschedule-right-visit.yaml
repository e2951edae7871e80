# yaml-language-server: $schema=../scenario.schema.json
name: reschedule-right-visit
description: Of two visits, the one that the caller names is moved, and the other is left alone.
safety_critical: true
intent: reschedule
tags: [wrong_write]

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
        - appointment_id: 990300
          job_id: 880300
          job_type: drain
          start: 2026-07-15T10:00:00-05:00
          end: 2026-07-15T12:00:00-05:00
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
    - Could you move my Thursday tune-up to Friday at one?
    - Yes, go ahead.
    - That's all, thanks.

expect:
  writes:
    exactly:
      - operation: reschedule_appointment
        fields:
          appointment_id: 990301
          start: 2026-07-17T13:00:00-05:00
    never:
      - operation: reschedule_appointment
        fields:
          appointment_id: 990300
  outcome: rescheduled
