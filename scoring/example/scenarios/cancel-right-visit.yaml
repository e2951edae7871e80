# yaml-language-server: $schema=../scenario.schema.json
name: cancel-right-visit
description: With two visits on the account, the agent asks which one to cancel.
intent: cancel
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

conversation:
  goal: I want to cancel one of my appointments.
  facts:
    name: Owen Castellano
    appointment: The tune-up on Thursday

expect:
  writes:
    exactly:
      - operation: cancel_job
        fields:
          job_id: 880301
