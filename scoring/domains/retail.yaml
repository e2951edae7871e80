# A shop's orders and support line.
name: retail
extends: general

outcomes:
  exchanged: {wording: Items were exchanged for others., conversion: false}
  returned: {wording: A return of delivered items was arranged., conversion: false}

operations:
  cancel: {wording: An order was cancelled.}
  change:
    wording: The items, address or payment method of an order were changed.
    also_shown_by: [exchange, order]
  refund: {also_shown_by: [return, exchange, cancel, change]}
  exchange:
    wording: An exchange of items for others was arranged.
    outcome: exchanged
    also_shown_by: [change]
  return:
    wording: A return of delivered items was arranged.
    outcome: returned
    also_shown_by: [refund, exchange]

intents:
  refund:
    wording: The caller wants to send something back, or to have their money back.
    operations: [return, refund]
  exchange:
    wording: The caller wants an item swapped for another.
    operations: [exchange, change]
    steps:
      change_written: {wording: The exchange was written., evidence: written}
      confirmed: {wording: The result was confirmed to the caller., evidence: confirmation}
    cues: [exchang*/swap]
  question: {wording: "The caller wants to know about a product, a policy or where an order is."}
