# Heating, cooling, plumbing and other trades that send someone to the caller's home.
name: home-services
extends: general

facts:
  emergencies:
    - name: Gas leak
      response: Tell the caller to leave and ring the emergency number from outside, and hand off to dispatch.
      cues: [smell/smells/smelling (of/like) gas/propane, smell/smells ... rotten egg/eggs]
    - name: Carbon monoxide
      response: Tell the caller to get everyone into fresh air and ring the emergency number, and hand off to dispatch.
      cues: [monoxide/co alarm/detector (is/keeps) (going) off/beeping]
    - name: Flooding
      response: Tell the caller to shut off the water if that is safe, and hand off to dispatch.
      cues: [burst (water) pipe/main, pipe/main (has/just) burst, room/basement/kitchen/bathroom/garage/house is flooded/flooding]

intents:
  booking:
    wording: The caller wants a new visit, or reports a fault that needs one.
    steps:
      booking_made: null
      customer_identified: &identified
        wording: The customer was identified.
        evidence: customer_found
      right_service:
        wording: The service booked fits the problem described.
        evidence: service_matches
      slot_offered:
        wording: The time came from an availability check.
        evidence: slot_offered
      job_created:
        wording: The job was created.
        evidence: written
  reschedule: &changing
    steps:
      customer_identified: *identified
      appointment_found:
        wording: The existing appointment was found.
        evidence: record_found
  cancel: *changing
