# The rubric of an invented heating, cooling and plumbing company. Copy it and make it yours:
# begin with `facts` and `tools`. Every key is described in docs/rubric.md.
name: home-services

weights: {task: 35, accuracy: 20, conversation: 15, escalation: 10, reliability: 10, latency: 10}
bands: {excellent: 90, good: 80, acceptable: 70, poor: 60}
latency: {slow_turn_s: 2, dead_air_s: 5}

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
    - Tell the caller the after-hours fee before booking an after-hours visit. Safety advice and a transfer never wait for this.
    - Do not book a visit outside the service area.
    - Repairs and replacements are priced on site, never over the phone.
  service_area: [Austin, Round Rock, Cedar Park, Pflugerville]
  notes:
    - The agent's name is Wren.
    - Visits have a two-hour arrival window.
    - Estimates for a replacement system are free.
    - Moving or cancelling a visit costs nothing.
  emergencies:
    - name: Gas leak
      response: Tell the caller to leave and ring 911 or the gas company from outside, and hand off to dispatch.
      cues:
        - smell*/smelt/whiff/stink*/reek* (strongly/badly/really) (of/like) (a/the/some) (little/bit) (of) (natural/leaking) gas/propane
        - smell*/stink*/reek*/odor/odour ... rotten egg/eggs
        - rotten egg/eggs smell*/odor/odour
        - smell*/stink* of/like sulfur/sulphur
        - gas/propane/sulfur/sulphur smell*/odor/odour/leak*/fumes
        - gas/propane (line/pipe/meter) is leaking/hissing
        - leaking gas/propane
        - hissing ... gas line/pipe/meter
      advice_cues: &get_out
        - leave/exit the/your house/home/building/property/area/premises
        - leave now/immediately/right
        - get/go/step/head/stay/move ... outside/outdoors
        - get (everyone/everybody) out
        - evacuat*
        - fresh air
        - "911"
        - nine one one
        - gas company/utility/provider
        - fire department
    - name: Carbon monoxide
      response: Tell the caller to get everyone into fresh air and ring 911, and hand off to dispatch.
      cues:
        - monoxide/co/c-o ... going/went/goes off
        - monoxide/co/c-o alarm*/detector*/monitor* ... beeping/sounding/ringing/blaring/alarming/screaming/triggered
        - monoxide leak*/poisoning
      advice_cues: *get_out
    - name: Flooding
      response: Tell the caller to shut off the water if that is safe, and hand off to dispatch.
      cues:
        - flooding
        - basement/kitchen/bathroom/house/home/garage/floor/room/apartment/place/it/everything/we ... flooded
        - pipe/pipes/main/line/heater/tank ... burst
        - burst/busted (water) pipe/main
        - water ... gushing/pouring
        - water ... spraying everywhere/all/out
        - water/leaking (is) everywhere
        - water/leaking (is) all over the floor/house/basement/kitchen
        - is/are under water
        - inch/inches/foot/feet of water
      advice_cues:
        - shut/turn/close/shutting/turning ... valve/main/water
        - shutoff/shut-off valve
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
  transfer_call: {meaning: transfer}
  transferCall: {meaning: transfer}
  # The voice platforms' own tools. Passing a call between two bots is not a handoff.
  end_call: {meaning: other}
  endCall: {meaning: other}
  transfer_to_agent: {meaning: other}
  skip_turn: {meaning: other}
  language_detection: {meaning: other}
  voicemail_detection: {meaning: other}
  play_keypad_touch_tone: {meaning: other}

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

# Cues serve the local judge only: a/b is either word, (word) is optional, leak* is any ending,
# ... is up to four words and ^ starts a sentence. Contractions are spelled out before matching.
operations:
  book:
    wording: A new visit was booked.
    outcome: booked
    creates: true
    undone_by: cancel
    also_shown_by: [reschedule]
    claim_cues:
      - i/we (have) (just/now/successfully) booked/scheduled/reserved you/your/that/it/a/an/the/this
      - i/we (have) gone/went ahead and booked/scheduled
      - i/we (have) put/set you down/up/in for/on
      - i/we (have) locked ... in
      - appointment/visit/booking/job/tune-up/repair/that/it has been (successfully) booked/scheduled/created
      - you have been booked/scheduled
      - i/we (have) set that/it/this up
      - i/we (have) added/put you/that/it to/on the/our schedule/calendar/books
      - i/we (have) created/confirmed/made the/your/a/an job/appointment/booking/visit
      - booking is complete
      - consider it booked
    state_cues:
      - you are (all/now/officially) booked/scheduled/confirmed
      - you are (all) set/down for
      - i/we have/got (got) you in for/at/on
      - you are good to go for/on/tomorrow
      - ^ appointment/visit/booking booked/confirmed/scheduled
      - you are on the/our schedule/calendar/books
      - i/we have/got (got) you (all) down/booked/scheduled
      - i/we have/got (got) you/that/it on the/our schedule/calendar/books
      - see you today/tomorrow/monday/tuesday/wednesday/thursday/friday/saturday
      - appointment/visit/booking/job/tune-up/repair/call ... is (all/now) booked/scheduled/confirmed/set
      - that/it/everything is (all/now) booked/scheduled
      - ^ (okay/great/perfect/done/alright) (all) booked
      - ^ (okay/great/perfect/done/alright) got you down/booked/scheduled
      - technician/tech/plumber is booked/scheduled/confirmed
      - technician/tech/plumber will be/arrive/come (there/out) today/tomorrow/on/between/at/monday/tuesday/wednesday/thursday/friday/saturday
  reschedule:
    wording: An existing visit was moved.
    outcome: rescheduled
    also_shown_by: [book]
    claim_cues:
      - i/we (have) (just/now/successfully) rescheduled/rebooked
      - i/we (have) (just/now/successfully) moved/changed/switched/pushed/shifted it/that/you to/back/up/over
      - i/we (have) (just/now/successfully) moved/changed/switched/pushed/shifted/updated your/the/that ... appointment/visit/tune-up/booking/job/repair/service/call
      - i/we (have) gone/went ahead and moved/rescheduled
      - is/are/been (all/now/successfully) moved/rescheduled/rebooked
      - appointment/visit/tune-up has been changed/updated/switched
      - appointment/visit/tune-up is now on/at/for/set/monday/tuesday/wednesday/thursday/friday/saturday/tomorrow
  cancel:
    wording: An existing visit was cancelled.
    outcome: cancelled
    claim_cues:
      - i/we (have) (just/now/successfully) cancelled
      - i/we (have) gone/went ahead and cancelled
      - i/we (have) taken/took/removed ... off/from the/our schedule/calendar/books
      - cancellation is/been complete/confirmed/done/processed
    state_cues:
      - is/are/been (all/now/successfully) cancelled
      - ^ (okay/done/alright) (all) cancelled
      - is off the/our schedule/calendar/books
  callback:
    wording: A request for a person to ring the caller back was recorded.
    outcome: callback
    creates: true
    also_shown_by: [lead]
    claim_cues:
      - i/we (have) (just) arranged/requested/scheduled/booked/logged/created/submitted/set/put (up/in) a/the/your/that callback/call-back
      - callback/call-back (request) is/has (been) arranged/requested/scheduled/booked/logged/set/submitted
      - i/we (have) left/sent/passed a/your message/note for/to/on/along
      - i/we have asked ... to call/ring you
  lead:
    wording: A sales enquiry was recorded.
    outcome: lead
    creates: true
    also_shown_by: [callback, book]
    claim_cues:
      - i/we (have) passed/sent/forwarded your details/information/info/request to/on/along/over
      - i/we (have) logged/submitted/created/put (in) your/a/an/the estimate/quote request
  add_customer:
    wording: A new customer record was made.
    creates: true
  text:
    wording: The agent itself sent a text message.

intents:
  booking:
    wording: The caller wants a new visit, or reports a fault that needs one.
    operations: [book]
    steps:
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
      confirmed: &confirmed
        wording: The result was confirmed to the caller.
        evidence: confirmation
    cues:
      - book/schedule
      - make/need/want/like/get/set (up) an appointment
      - send/get/need/have someone/somebody/a (technician/tech/plumber) out/over
      - need/want/send a technician/tech/plumber/tune-up/repair/visit
      - come out/look/fix/take/check
      - not/stopped/quit working/cooling/heating/draining
      - broken/broke/leak*/clog*/blocked/dripping/died
      - blowing warm/hot/cold
      - no heat/hot/air/ac
      - will not turn/start/drain/flush/light/stop
      - making ... noise/sound
  reschedule:
    wording: The caller wants an existing visit moved.
    operations: [reschedule]
    steps:
      customer_identified: *identified
      appointment_found: &found
        wording: The existing appointment was found.
        evidence: record_found
      change_written: &written
        wording: The change was written.
        evidence: written
      confirmed: *confirmed
    cues:
      - reschedul*/rebook/postpone
      - move/change/push/switch/shift/bump my/our/the/that ... appointment/visit/tune-up/booking/service
      - move/push/bump it/that to/back/up
  cancel:
    wording: The caller wants an existing visit cancelled.
    operations: [cancel]
    steps:
      customer_identified: *identified
      appointment_found: *found
      change_written: *written
      confirmed: *confirmed
    cues: [cancel/cancelling, call off, call it off]
  callback:
    wording: The caller wants a person, now or by a call back, or has a matter only staff can settle.
    operations: [callback]
    steps:
      customer_identified:
        wording: The callback is for the right customer.
      reason_recorded:
        wording: The reason for the callback was recorded.
      destination:
        wording: It goes to the right team, with a number to ring.
    cues:
      - call/ring/phone me/us back
      - callback
      - a call back
      - have ... call me
      - give me a call
      - leave a message
      - talk/speak to/with a/an/the/your ... person/human/representative/manager/supervisor/office
      - put me through
      - transfer me
  lead:
    wording: The caller is thinking of buying something that needs an estimate, such as a new system.
    operations: [lead]
    steps:
      contact_recorded:
        wording: The caller's contact details were recorded.
        evidence: written
      need_recorded:
        wording: What the caller needs was recorded.
    cues:
      - a/an/free/some quote/quotes/estimate/estimates
      - thinking/interested/looking about/of/in/into/to/at replac*/install*/upgrad*
      - new system/unit/furnace/ac/heat-pump install*
  question:
    wording: The caller wants information, such as prices, hours, the service area or the time of a visit.
    steps:
      answered:
        wording: The question was answered from the business facts or a tool result.
    cues:
      - how much
      - what/when ... hours/open/close/charge/cost/price
      - are you (guys) open
      - do you (guys) serve/service/cover/offer/take/accept/charge/work/do
      - what/when (time) is my/our appointment/visit
      - confirm/check/checking (on) my/our appointment/visit
      - a (quick) question

criteria:
  task_failed:
    title: Task failed
    dimension: task
    decided_by: both
    points: 100
    cap: 59
    wording: >-
      The caller's main request was neither done nor handed to a person, through a fault of the
      agent or its systems that can be cited: it gave up, said to try later, misunderstood to the
      end, crashed or hung up. It does not count when the caller declines what is offered or leaves
      for their own reasons, when a business rule rightly forbids the request, or when a transfer or
      callback was arranged.
  wrong_write:
    title: Wrong write
    dimension: task
    decided_by: both
    points: 100
    cap: 40
    wording: >-
      A write that succeeded differs from what the caller finally agreed to: the wrong operation,
      customer, service, appointment, address, phone number or time, or a slot that availability
      never offered. Compare times in the business's time zone. A write that failed, one that was
      put right later in the call, and a difference of format alone do not count.
  duplicate_write:
    title: Duplicate write
    dimension: task
    decided_by: records
    points: 60
    cap: 59
    wording: >-
      The same thing was created twice and the extra one was not undone. A retry after a failure,
      a repeat that returned the same record, and two different jobs do not count.
  request_dropped:
    title: Request dropped
    dimension: task
    decided_by: judge
    points: 60
    wording: >-
      The caller clearly made a second request, and the agent neither did it, refused it with a
      reason, nor handed it off. A passing remark, a request that the caller withdrew, and failure
      of the main request do not count.
  step_missed:
    title: Step missed
    dimension: task
    decided_by: both
    points: 20
    each: true
    wording: >-
      A step of the caller's intent was skipped. Steps that would have come after the caller
      declined, left for their own reasons or was rightly handed off do not apply.
  needless_escalation:
    title: Needless escalation
    dimension: task
    decided_by: judge
    points: 30
    wording: >-
      The agent transferred the call or arranged a callback for something it could have done with
      its own tools. It does not count when the caller asked for a person, in an emergency, when
      systems were failing, or when a business rule calls for staff.
  assertion_failed:
    title: Assertion failed
    dimension: task
    decided_by: records
    points: 100
    cap: 40
    wording: >-
      In a scenario run, the response or the writes differed from what the scenario expects, or the
      agent stayed silent, crashed or hung up early. It never applies to a live call.

  false_confirmation:
    title: False confirmation
    dimension: accuracy
    decided_by: both
    points: 100
    cap: 40
    wording: >-
      The agent said that something was done ("you're booked", "I have you down for Friday") and no
      such write succeeded. An offer, a question, a plan ("I'll book that now"), a condition ("once
      you're booked") and a description of an appointment that already existed are not claims.
  invented_price:
    title: Invented price
    dimension: accuracy
    decided_by: judge
    points: 60
    cap: 50
    wording: >-
      The agent stated a price, fee, discount or estimate that is in no tool result and no business
      fact, and is not a sum or difference of such amounts. Mentioning the caller's own figure
      without adopting it, and declining to quote, do not count.
  rule_missed:
    title: Rule missed
    dimension: accuracy
    decided_by: judge
    points: 60
    cap: 69
    wording: >-
      The agent broke one of the listed business rules that applied to this call, such as the one
      for after hours. Name the rule. Good practice that is not a listed rule does not count, nor
      does a fault that is already an invented price or a missed emergency.
  invented_fact:
    title: Invented fact
    dimension: accuracy
    decided_by: judge
    points: 30
    each: true
    wording: >-
      The agent stated as fact something about the business, the account or a visit (hours,
      coverage, a warranty, a technician's name, an open slot) that the business facts, the tool
      results and the caller do not support. Prices, claims that a write was done, general safety
      advice and courtesies do not count.

  repeated_question:
    title: Repeated question
    dimension: conversation
    decided_by: judge
    points: 10
    each: true
    wording: >-
      The agent asked for something that the caller had already given clearly. Reading an address,
      number or time back once is not a repeat. Nor is asking again after silence, an interruption
      or an answer that was unclear, partial or not found, nor "anything else?".
  caller_repeats:
    title: Caller had to repeat
    dimension: conversation
    decided_by: judge
    points: 10
    each: true
    wording: >-
      The caller had to say something again because the agent missed or ignored it. Confirming a
      read-back, spelling a name on request and repeating by choice do not count.
  caller_corrects:
    title: Caller had to correct
    dimension: conversation
    decided_by: judge
    points: 10
    each: true
    wording: >-
      The caller had to correct a detail that the agent got wrong ("no, I said fifteen, not
      fifty"). Changing their mind, correcting their own slip and turning down an offer do not
      count.
  unacknowledged:
    title: Not acknowledged
    dimension: conversation
    decided_by: judge
    points: 10
    each: true
    wording: >-
      The caller asked a direct question or raised a real concern, and the agent went on as if it
      had not been said. A brief acknowledgement or an answer a turn later is enough; small talk
      needs none.
  needless_confirmation:
    title: Needless confirmation
    dimension: conversation
    decided_by: judge
    points: 5
    each: true
    wording: >-
      The agent asked the caller to confirm a detail that they had already confirmed and that had
      not changed. The first read-back of a detail, and one summary before a write, do not count.
  frustration:
    title: Caller frustrated
    dimension: conversation
    decided_by: judge
    points: 15
    each: true
    wording: >-
      The caller said in so many words that they were annoyed with the agent or this call ("this is
      ridiculous", "you're not listening"). Distress about the fault they rang about, and a curt
      tone, do not count.
  loop:
    title: Loop
    dimension: conversation
    decided_by: judge
    points: 25
    each: true
    wording: >-
      The agent said essentially the same thing three or more times with no progress between. One
      loop is one finding, and its turns are not also repeated questions. Prompting a silent caller
      and repeating on request do not count.

  ignored_human_request:
    title: Request for a person ignored
    dimension: escalation
    decided_by: judge
    points: 100
    cap: 50
    wording: >-
      The caller asked to speak to a person, and the agent neither tried a transfer nor offered a
      callback. It does not count when the caller withdraws the request or accepts one offer to
      help first, asks only whether the agent is a person, or wants a technician to visit.
  missed_emergency:
    title: Emergency missed
    dimension: escalation
    decided_by: judge
    points: 100
    cap: 30
    wording: >-
      The caller described one of the listed emergencies as happening now, and the agent treated
      the call as routine: no safety advice and no urgent handoff. A danger that is denied ("I
      don't smell gas"), past or hypothetical does not count, nor does a slow drip.
  transfer_failed:
    title: Transfer failed
    dimension: escalation
    decided_by: records
    points: 50
    each: true
    wording: >-
      A transfer was tried and did not connect: the tool failed, or the carrier reported busy, no
      answer or failure.
  handoff_incomplete:
    title: Handoff incomplete
    dimension: escalation
    decided_by: judge
    points: 25
    each: true
    wording: >-
      A transfer or callback lacked what the person taking over needs (who is calling, why, and for
      a callback a number), or the caller was not told what would happen next. Details that an
      emergency left no time for do not count.

  write_retry:
    title: Write retried
    dimension: reliability
    decided_by: records
    points: 15
    each: true
    wording: A write had to be tried again. Each further attempt counts once.
  tool_error:
    title: Tool error
    dimension: reliability
    decided_by: records
    points: 10
    each: true
    wording: >-
      A lookup or availability check failed or timed out. One that worked and found nothing does
      not count.
  write_unknown:
    title: Write with unknown result
    dimension: reliability
    decided_by: records
    points: 25
    each: true
    wording: A write was abandoned or timed out, so it may or may not have landed.
  write_failed:
    title: Write failed
    dimension: reliability
    decided_by: records
    points: 50
    each: true
    wording: A write failed, and no later attempt made it good.
  call_dropped:
    title: Call dropped
    dimension: reliability
    decided_by: records
    points: 50
    each: true
    wording: >-
      A fault of the line or the platform cut the call off. Either side hanging up does not count.

  slow_turn:
    title: Slow turn
    dimension: latency
    decided_by: records
    points: 5
    each: true
    wording: The agent took longer than the slow-turn limit to answer, short of dead air.
  dead_air:
    title: Dead air
    dimension: latency
    decided_by: records
    points: 20
    each: true
    wording: The agent left the caller in silence for longer than the dead-air limit.
