# The rubric of an invented heating, cooling and plumbing company. Copy it and make it yours.
# Every key is described in docs/reference.md.
name: juniper-creek
extends: home-services

facts:
  company: Juniper Creek Air and Plumbing
  time_zone: America/Chicago
  # When a price changes, give the old one a valid_until and the new one a valid_from.
  prices:
    - {name: Diagnostic visit, amount: 89}
    - {name: After-hours fee, amount: 149}
    - {name: Tune-up, amount: 129}
  hours:
    - {days: [mon, tue, wed, thu, fri], opens: "08:00", closes: "18:00"}
    - {days: [sat], opens: "08:00", closes: "14:00"}
  rules:
    - text: After hours, only emergencies go to on-call dispatch. Other callers get a visit in opening hours or a callback.
      check: after_hours_transfer_needs_emergency
    - text: Visits that are not emergencies start within opening hours.
      check: visit_within_hours
    - text: Tell the caller the after-hours fee before booking an after-hours visit. Safety advice and a transfer never wait for this.
      check: after_hours_fee_told
    - text: Do not book a visit outside the service area.
      check: within_service_area
    - text: Repairs and replacements are priced on site, never over the phone.
      check: only_listed_prices
  service_area: [Austin, Round Rock, Cedar Park, Pflugerville]
  notes:
    - The agent's name is Wren.
    - Visits have a two-hour arrival window.
    - Estimates for a replacement system are free.
    - Moving or cancelling a visit costs nothing.
  # Keyed by the value that writes give as job_type.
  services:
    ac_repair:
      wording: Air conditioning that is not working properly.
      cues: [ac/a-c/aircon, air condition*, not cooling, blowing warm/hot, cooling/thermostat/condenser/compressor]
    furnace_repair:
      wording: Heating that is not working properly.
      cues: [furnace/heat/heating/thermostat, blowing cold]
    tune_up:
      wording: Seasonal maintenance of a system that works.
      cues: [tune-up/tuneup/tune-ups, maintenance, check-up/checkup, annual/yearly/seasonal service/check]
    drain:
      wording: A blocked or slow drain or toilet.
      cues: [drain*, clog*, blocked, backed/backing/stopped up, toilet/sink/sewer/tub]
    water_heater:
      wording: A water heater fault.
      cues: [water heater, hot water]
    plumbing:
      wording: Leaks, taps, toilets and other plumbing.
      cues: [faucet/tap/toilet/pipe/pipes/sink/shower/disposal, leak*]

intents: {order: null, change: null, refund: null}

tools:
  lookup_customer: {meaning: lookup, finds: customer}
  list_appointments: {meaning: lookup, finds: record}
  check_availability: {meaning: availability}
  create_customer: {meaning: write, operation: add_customer, finds: customer}
  create_job:
    meaning: write
    operation: book
    succeeds_when: [{field: job_id}, {field: appointment_id}, {field: id}]
  reschedule_appointment: {meaning: write, operation: reschedule}
  cancel_job: {meaning: write, operation: cancel}
  create_callback: {meaning: write, operation: callback}
  create_lead: {meaning: write, operation: lead}
  send_text: {meaning: write, operation: text}
  transfer_to_number: {meaning: transfer}

fields:
  customer: [customer_id]
  record: [appointment_id, job_id]
  location: [location_id]
  address: [street, address]
  phone: [phone, callback_number, to]
  service: [job_type]
  start: [start]
  end: [end]
  incidental: [summary, notes, description, idempotency_key, request_id]
