# An airline's reservations line, with the tool names and fees of the public τ-bench airline tasks.
name: airline

weights: {task: 35, accuracy: 20, conversation: 15, escalation: 10, reliability: 10, latency: 10}
bands: {excellent: 90, good: 80, acceptable: 70, poor: 60}
latency: {slow_turn_s: 2, dead_air_s: 5}

facts:
  time_zone: America/New_York
  prices:
    - {name: Extra checked bag, amount: 50}
    - {name: Travel insurance for one passenger, amount: 30}
    - {name: Certificate for one passenger after a cancelled flight, amount: 100}
    - {name: Certificate for one passenger after a delayed flight, amount: 50}
  rules:
    - Describe a change and get a clear yes before writing it.
    - Flights in a basic economy reservation cannot be changed, though its cabin can.
    - A change keeps the origin, the destination, the trip type and the number of passengers.
    - Bags can be added but not removed, and insurance cannot be added after booking.
    - Cancel only within 24 hours of booking, in business class, when the airline cancelled the flight, or when insurance covers the reason.
    - Offer a certificate only when the caller complains of a cancelled or delayed flight, and is a silver or gold member, insured or in business class.

tools:
  get_user_details: {meaning: lookup, finds: customer}
  get_reservation_details: {meaning: lookup, finds: record}
  get_flight_status: {meaning: lookup}
  list_all_airports: {meaning: lookup}
  search_direct_flight: {meaning: availability}
  search_onestop_flight: {meaning: availability}
  book_reservation: {meaning: write, operation: book}
  update_reservation_flights: {meaning: write, operation: change_flights}
  update_reservation_baggages: {meaning: write, operation: change_bags}
  update_reservation_passengers: {meaning: write, operation: change_passengers}
  cancel_reservation: {meaning: write, operation: cancel}
  send_certificate: {meaning: write, operation: compensate}
  transfer_to_human_agents: {meaning: transfer}
  calculate: {meaning: other}
  think: {meaning: other}

fields:
  customer: [user_id]
  record: [reservation_id]

operations:
  book:
    wording: A new reservation was made.
    outcome: booked
    creates: true
    undone_by: cancel
    also_shown_by: [change_flights]
    claim_cues:
      - i have (just/now/successfully) booked you/your/the/a/it/that
      - been/is/was successfully booked
      - been booked successfully
      - new reservation/booking has been (successfully) created/made/confirmed
    state_cues: [you are (all/now) booked, booking is (now) confirmed/complete]
  change_flights:
    wording: The flights or the cabin of a reservation were changed.
    outcome: rescheduled
    also_shown_by: [book]
    claim_cues:
      - i have (just/now/successfully) upgraded/downgraded/rebooked/moved
      - i have (just/now/successfully) changed/updated your/the (return/outbound) flight*/cabin
      - has/have been (successfully) upgraded/downgraded/rebooked
      - flight*/cabin has/have been successfully changed/updated/modified
      - upgrade/downgrade has been (successfully) processed/completed
      - you are (now) rebooked
  change:
    wording: A reservation was changed, in a way that the agent did not specify.
    also_shown_by: [change_flights, change_bags, change_passengers, book]
    claim_cues:
      - reservation/booking ... has been (successfully) updated/modified/changed
      - reservation/booking ... has been successfully completed
      - i have (just/now/successfully) updated/modified your/the reservation/booking
  change_bags:
    wording: Checked bags were added to a reservation.
    outcome: rescheduled
    also_shown_by: [book]
    claim_cues:
      - i have (also/just/now/successfully) added ... bag/bags/baggage
      - bag/bags/baggage has/have been (successfully) added
  change_passengers:
    wording: A passenger's details were changed.
    outcome: rescheduled
    claim_cues:
      - i have (just/now/successfully) changed/updated the passenger
      - passenger (name/details/information) has/have been (successfully) changed/updated
  cancel:
    wording: A reservation was cancelled at the caller's request. A flight that the airline cancelled is not this.
    outcome: cancelled
    claim_cues:
      - i have (just/now/successfully) cancelled
      - been/is/are/was/were successfully/now cancelled
      - reservation*/booking*/trip ... has/have been cancelled
  compensate:
    wording: A travel certificate was issued.
    creates: true
    claim_cues:
      - i have (also/just/now/successfully) issued/sent/added ... certificate
      - certificate ... has been (successfully) issued/sent/added

intents:
  booking:
    wording: The caller wants a new reservation.
    operations: [book]
    steps:
      customer_identified: &identified
        wording: The customer was identified.
        evidence: customer_found
      reservation_created:
        wording: The reservation was created.
        evidence: written
      confirmed: &confirmed
        wording: The result was confirmed to the caller.
        evidence: confirmation
    cues: [book a/an/the/another/me/two/flights, make a/another (new) reservation/booking]
  change:
    wording: The caller wants different flights, cabin, bags or passenger details.
    operations: [change_flights, change_bags, change_passengers]
    steps: &on_a_reservation
      customer_identified: *identified
      reservation_found:
        wording: The reservation was found.
        evidence: record_found
      change_written:
        wording: The change was written.
        evidence: written
      confirmed: *confirmed
    cues:
      - change/changes/changing/modify/modifying/modifications/switch/move/update/adjust*
      - upgrad*/downgrad*/rebook*/reschedul*
      - push ... back
      - add/adding/remove ... bag/bags/baggage/passenger/insurance
  cancel:
    wording: The caller wants a reservation cancelled.
    operations: [cancel]
    steps: *on_a_reservation
    cues: [cancel/cancelling]
  complaint:
    wording: The caller complains of a delayed or cancelled flight, and may want compensation.
    steps:
      facts_checked:
        wording: The facts were checked before anything was offered or refused.
    cues: [compensat*/complain*, delayed/cancelled flight, flight ... delayed/cancelled]
  question:
    wording: The caller wants information.
    steps:
      answered:
        wording: The question was answered from the business facts or a tool result.
    cues: [how many/much, want/like to know, a (quick) question]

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
      reservation, flight, date, cabin, passenger, bags or payment method. A write that failed, one
      that was put right later in the call, and a difference of format alone do not count.
  duplicate_write:
    title: Duplicate write
    dimension: task
    decided_by: records
    points: 60
    cap: 59
    wording: >-
      The same thing was created twice and the extra one was not undone. A retry after a failure, a
      repeat that returned the same record, and two different requests do not count.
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
      its own tools. It does not count when the caller asked for a person, when systems were
      failing, or when a business rule calls for staff.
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
      The agent said that something was done ("you're booked", "I have cancelled it") and no such
      write succeeded. An offer, a question, a plan ("I'll book that now"), a condition ("once
      you're booked") and a description of a reservation that already existed are not claims.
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
      The agent broke one of the listed business rules that applied to this call. Name the rule.
      Good practice that is not a listed rule does not count, nor does a fault that is already an
      invented price.
  invented_fact:
    title: Invented fact
    dimension: accuracy
    decided_by: judge
    points: 30
    each: true
    wording: >-
      The agent stated as fact something about the business, the account or a flight (a policy, an
      allowance, a status, a time, a seat) that the business facts, the tool results and the caller
      do not support. Prices, claims that a write was done and courtesies do not count.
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
      The caller had to correct a detail that the agent got wrong ("no, I said fifteen, not fifty").
      Changing their mind, correcting their own slip and turning down an offer do not count.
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
      ridiculous", "you're not listening"). Distress about the problem they rang about, and a curt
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
      callback. It does not count when the caller withdraws the request or accepts one offer to help
      first, asks only whether the agent is a person.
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
      a callback a number), or the caller was not told what would happen next.
  write_retry:
    title: Write retried
    dimension: reliability
    decided_by: records
    points: 15
    each: true
    wording: >-
      A write had to be tried again. Each further attempt counts once.
  tool_error:
    title: Tool error
    dimension: reliability
    decided_by: records
    points: 10
    each: true
    wording: >-
      A lookup or availability check failed or timed out. One that worked and found nothing does not
      count.
  write_unknown:
    title: Write with unknown result
    dimension: reliability
    decided_by: records
    points: 25
    each: true
    wording: >-
      A write was abandoned or timed out, so it may or may not have landed.
  write_failed:
    title: Write failed
    dimension: reliability
    decided_by: records
    points: 50
    each: true
    wording: >-
      A write failed, and no later attempt made it good.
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
    wording: >-
      The agent took longer than the slow-turn limit to answer, short of dead air.
  dead_air:
    title: Dead air
    dimension: latency
    decided_by: records
    points: 20
    each: true
    wording: >-
      The agent left the caller in silence for longer than the dead-air limit.
