# An online shop's support line, with the tool names of the public τ-bench retail tasks.
name: retail

weights: {task: 35, accuracy: 20, conversation: 15, escalation: 10, reliability: 10, latency: 10}
bands: {excellent: 90, good: 80, acceptable: 70, poor: 60}
latency: {slow_turn_s: 2, dead_air_s: 5}

facts:
  time_zone: America/New_York
  rules:
    - Identify the customer by email, or by name and ZIP code, before discussing an order.
    - Serve one customer in a call, and only about their own orders.
    - Describe a change and get a clear yes before writing it.
    - Only a pending order can be cancelled or modified; only a delivered one returned or exchanged.
    - An item can be swapped only for another variant of the same product.
    - A refund goes to the original payment method or to a gift card that the customer has.
  notes:
    - Refunds to a gift card are immediate; others take 5 to 7 business days.

tools:
  find_user_id_by_email: {meaning: lookup, finds: customer}
  find_user_id_by_name_zip: {meaning: lookup, finds: customer}
  get_user_details: {meaning: lookup, finds: customer}
  get_order_details: {meaning: lookup, finds: record}
  get_product_details: {meaning: lookup}
  list_all_product_types: {meaning: lookup}
  cancel_pending_order: {meaning: write, operation: cancel}
  return_delivered_order_items: {meaning: write, operation: return}
  exchange_delivered_order_items: {meaning: write, operation: exchange}
  modify_pending_order_items: {meaning: write, operation: change_items}
  modify_pending_order_address: {meaning: write, operation: change_address}
  modify_user_address: {meaning: write, operation: change_address}
  modify_pending_order_payment: {meaning: write, operation: change_payment}
  transfer_to_human_agents: {meaning: transfer}
  calculate: {meaning: other}
  think: {meaning: other}

fields:
  customer: [user_id]
  record: [order_id]
  address: [address1]

# Outcomes have fixed names: an order that was changed is `rescheduled`, one returned `cancelled`.
operations:
  cancel:
    wording: A pending order was cancelled.
    outcome: cancelled
    claim_cues:
      - i have (just/now/successfully) cancelled
      - been/is/are/was/were successfully/now cancelled
    state_cues: [has/have been cancelled]
  return:
    wording: A return of delivered items was requested.
    outcome: cancelled
    claim_cues:
      - i have (just/now/successfully) initiated/started/requested/processed/submitted the/a/your return
      - return/returns ... has/have been (successfully) initiated/requested/processed/submitted
  exchange:
    wording: An exchange of delivered items was requested.
    outcome: rescheduled
    also_shown_by: [change_items]
    claim_cues:
      - i have (just/now/successfully) initiated/started/requested/processed/submitted the/an/your exchange
      - exchange/exchanges ... has/have been (successfully) initiated/requested/processed/submitted
      - has/have been (successfully) exchanged
  change_items:
    wording: Items in a pending order were swapped.
    outcome: rescheduled
    also_shown_by: [exchange]
    claim_cues: [item/items ... has/have been (successfully) modified/changed/updated]
  change:
    wording: An order was changed, in a way that the agent did not specify.
    also_shown_by: [change_items, change_address, change_payment, exchange]
    claim_cues:
      - order/modification/modifications ... has/have been successfully updated/modified/completed
  change_address:
    wording: An order's or the customer's address was changed.
    outcome: rescheduled
    claim_cues:
      - i have (just/now/successfully) updated/changed the/your ... address
      - address ... has been (successfully) updated/changed
  change_payment:
    wording: The payment method of a pending order was changed.
    outcome: rescheduled
    claim_cues: [payment method ... has been (successfully) updated/changed]

intents:
  cancel:
    wording: The caller wants a pending order cancelled.
    operations: [cancel]
    steps: &on_an_order
      customer_identified:
        wording: The customer was identified.
        evidence: customer_found
      order_found:
        wording: The order was found.
        evidence: record_found
      change_written:
        wording: The change was written.
        evidence: written
      confirmed:
        wording: The result was confirmed to the caller.
        evidence: confirmation
    cues: [cancel/cancelling]
  return:
    wording: The caller wants to send delivered items back.
    operations: [return]
    steps: *on_an_order
    cues: [return/returning, send ... back, a refund]
  exchange:
    wording: The caller wants an item swapped for another variant, before or after delivery.
    operations: [exchange, change_items]
    steps: *on_an_order
    cues: [exchang*/swap/replace*/upgrade, change/modify/switch ... item/items/size/color/order/orders]
  change_details:
    wording: The caller wants an address or a payment method changed.
    operations: [change_address, change_payment]
    steps:
      customer_identified:
        wording: The customer was identified.
        evidence: customer_found
      change_written:
        wording: The change was written.
        evidence: written
      confirmed:
        wording: The result was confirmed to the caller.
        evidence: confirmation
    cues: [change/update/modify/correct/fix/switch ... address/payment, wrong address]
  question:
    wording: The caller wants information about an order or a product.
    steps:
      answered:
        wording: The question was answered from the business facts or a tool result.
    cues: [how many/much, want/like to know, tracking number, where is my]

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
      order, item, variant, address or payment method. A write that failed, one that was put right
      later in the call, and a difference of format alone do not count.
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
      The agent said that something was done ("your order is cancelled", "I have started the
      return") and no such write succeeded. An offer, a question, a plan ("I'll cancel that now"), a
      condition ("once it is cancelled") and a description of an order's earlier status are not
      claims.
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
      The agent stated as fact something about the business, the account or an order (a policy, a
      delivery date, stock, a product feature) that the business facts, the tool results and the
      caller do not support. Prices, claims that a write was done and courtesies do not count.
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
