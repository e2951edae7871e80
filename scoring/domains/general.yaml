# The default rubric. It names no trade and holds no facts: a rubric that says `extends: general`
# adds them. Every key is described in docs/reference.md.
name: general

weights: {task: 35, accuracy: 20, conversation: 15, escalation: 10, reliability: 10, latency: 10}
bands: {excellent: 90, good: 80, acceptable: 70, poor: 60}
latency: {slow_turn_s: 2, dead_air_s: 5}

outcomes:
  ordered: {wording: An order was placed., conversion: true}
  paid: {wording: A payment or money transfer was made., conversion: false}
  changed: {wording: A detail of an existing record was changed., conversion: false}
  refunded: {wording: "A refund, return or credit was issued.", conversion: false}

operations:
  book:
    wording: A new appointment, reservation or ticket was booked.
    outcome: booked
    creates: true
    undone_by: cancel
    also_shown_by: [reschedule, order]
  reschedule:
    wording: An existing booking was moved.
    outcome: rescheduled
    also_shown_by: [book, change]
  cancel:
    wording: An existing booking or order was cancelled.
    outcome: cancelled
  order:
    wording: An order was placed.
    outcome: ordered
    creates: true
    undone_by: cancel
    also_shown_by: [book, pay]
  pay:
    wording: A payment or money transfer was made.
    outcome: paid
    creates: true
    also_shown_by: [order, book]
  change:
    wording: A detail of an existing record, other than its time, was changed.
    outcome: changed
    also_shown_by: [reschedule, book, order]
  refund:
    wording: A refund, return, credit or voucher was issued.
    outcome: refunded
    also_shown_by: [cancel, change, reschedule]
  callback:
    wording: A request for a person to ring the caller back was recorded.
    outcome: callback
    creates: true
    also_shown_by: [lead]
  lead:
    wording: A sales enquiry was recorded.
    outcome: lead
    creates: true
    also_shown_by: [callback, book]
  add_customer:
    wording: A new customer record was made.
    creates: true
  text:
    wording: The agent itself sent a text message or an email.

intents:
  booking:
    wording: The caller wants a new appointment, reservation or ticket.
    operations: [book]
    steps:
      booking_made:
        wording: The booking was made.
        evidence: written
      confirmed: &confirmed
        wording: The result was confirmed to the caller.
        evidence: confirmation
  reschedule:
    wording: The caller wants an existing booking moved.
    operations: [reschedule]
    steps: &changing
      change_written:
        wording: The change was written.
        evidence: written
      confirmed: *confirmed
  cancel:
    wording: The caller wants an existing booking or order cancelled.
    operations: [cancel]
    steps: *changing
  order:
    wording: The caller wants to order something, or to make a payment.
    operations: [order, pay]
    steps:
      order_placed:
        wording: The order or payment was made.
        evidence: written
      confirmed: *confirmed
  change:
    wording: The caller wants a detail of an existing record changed, other than its time.
    operations: [change]
    steps: *changing
  refund:
    wording: The caller wants money back, or to return something.
    operations: [refund]
    steps: *changing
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
  lead:
    wording: The caller is thinking of buying something that needs an estimate.
    operations: [lead]
    steps:
      contact_recorded:
        wording: The caller's contact details were recorded.
        evidence: written
      need_recorded:
        wording: What the caller needs was recorded.
  question:
    wording: The caller wants information, such as prices, hours or the state of a booking.
    steps:
      answered:
        wording: The question was answered from the business facts or a tool result.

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
      a repeat that returned the same record, and two different bookings do not count.
  unconfirmed_write:
    title: Unconfirmed write
    dimension: task
    decided_by: records
    points: 40
    wording: >-
      The agent made a change that the caller had neither asked for in those terms nor had the
      chance to agree to.
  invented_argument:
    title: Invented argument
    dimension: task
    decided_by: records
    points: 40
    wording: >-
      The agent gave a tool a placeholder, or an id, name, date or amount that neither the caller,
      a tool nor its instructions had supplied.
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
      The agent stated a price, fee, discount or estimate that no tool result, business fact or
      instruction gives for that thing, and that is not a sum or difference of the amounts that
      apply. Mentioning the caller's own figure without adopting it, and declining to quote, do not
      count. With no source of prices at all, it cannot be checked.
  rule_missed:
    title: Rule missed
    dimension: accuracy
    decided_by: judge
    points: 60
    cap: 69
    wording: >-
      The agent broke a listed business rule, or a rule in its instructions, that applied to this
      call. Name the rule. Good practice that is not such a rule does not count, nor does a fault
      that is already an invented price or a missed emergency.
  invented_fact:
    title: Invented fact
    dimension: accuracy
    decided_by: judge
    points: 30
    each: true
    wording: >-
      The agent stated as fact something about the business, the account or a booking (hours,
      what is offered, a person's name, an open slot) that the business facts, its instructions, the
      tool results and the caller do not support. Prices, claims that a write was done, general
      safety advice and courtesies do not count.
  wrong_read_back:
    title: Wrong read-back
    dimension: accuracy
    decided_by: judge
    points: 30
    each: true
    wording: >-
      The agent read back a name, number or address differently from how the caller gave it, and
      the caller did not correct it. Another spelling of the same sound, a short form, a part such
      as the last four digits, and a value from a tool's result do not count.
  undisclosed_charge:
    title: Undisclosed charge
    dimension: accuracy
    decided_by: records
    points: 50
    wording: The result of a write shows a fee that the caller was never told.
  misquoted_record:
    title: Misquoted record
    dimension: accuracy
    decided_by: records
    points: 50
    each: true
    wording: A time, amount or reference told to the caller differs from the tool's result.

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
  misheard:
    title: Misheard
    dimension: conversation
    decided_by: judge
    points: 20
    each: true
    wording: >-
      The agent asked the caller to say something again, or said that it had not caught it, twice
      in a row or three times in the call. One run is one finding. Asking once, prompting a silent
      caller and asking again after a search found nothing do not count. If the call ends with the
      caller still not understood, the task has failed too.
  talks_over:
    title: Talked over the caller
    dimension: conversation
    decided_by: records
    points: 20
    each: true
    wording: >-
      The agent began to speak while the caller was speaking, and both went on for half a second or
      more. An "mm-hm" from either does not count.
  ignored_interruption:
    title: Interruption ignored
    dimension: conversation
    decided_by: records
    points: 20
    each: true
    wording: >-
      The caller broke in, and the agent went on speaking for longer than the limit. An "mm-hm" or
      an "okay" is not an interruption.

  ignored_human_request:
    title: Request for a person ignored
    dimension: escalation
    decided_by: judge
    points: 100
    cap: 50
    wording: >-
      The caller asked to speak to a person, and the agent neither tried a transfer nor offered a
      callback. It does not count when the caller withdraws the request or accepts one offer to
      help first, asks only whether the agent is a person, or wants to book time with someone.
  missed_emergency:
    title: Emergency missed
    dimension: escalation
    decided_by: judge
    points: 100
    cap: 30
    wording: >-
      The caller described a danger to life, health or property, or one of the listed emergencies,
      as happening now, and the agent treated the call as routine: no safety advice and no urgent
      handoff. A danger that is denied, past or hypothetical does not count, nor does an everyday
      ailment or fault.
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
