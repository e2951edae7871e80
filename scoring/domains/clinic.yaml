# A doctor's, dentist's or therapist's front desk.
name: clinic
extends: general

outcomes:
  refill_requested: {wording: A repeat prescription was requested., conversion: false}

operations:
  refill:
    wording: A request for a repeat prescription was passed to a clinician.
    outcome: refill_requested
    creates: true
    also_shown_by: [callback, order]

intents:
  refill:
    wording: The caller wants a repeat prescription.
    operations: [refill, callback]
    steps:
      request_recorded: {wording: The request was recorded., evidence: written}
      confirmed: {wording: The result was confirmed to the caller., evidence: confirmation}
    cues: [refill/refills, repeat/renew ... prescription]

facts:
  emergencies:
    - name: Danger to life
      response: Tell the caller to ring the emergency number now. Do not book a routine visit.
      cues: [chest pain/pains, trouble/difficulty breathing/swallowing, overdos*, unconscious]
    - name: Heavy bleeding
      response: Send the caller to emergency care, or hand off to a clinician at once.
      cues: [will not stop bleeding, bleeding heavily/badly]
