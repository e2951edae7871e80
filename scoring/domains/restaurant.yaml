# Table reservations and takeaway orders.
name: restaurant
extends: general

outcomes:
  waitlisted: {wording: The party was put on the waiting list., conversion: false}

operations:
  book: {wording: A table was reserved.}
  order: {wording: An order for collection or delivery was placed.}
  waitlist:
    wording: The party was put on the waiting list.
    outcome: waitlisted
    creates: true

intents:
  booking: {wording: The caller wants a table., operations: [book, waitlist]}
  order: {wording: The caller wants food for collection or delivery.}
  change: {wording: "The caller wants a party's size, a request or an order changed."}
  lead: {wording: The caller asks about catering or a private event.}

facts:
  emergencies:
    - name: Severe allergic reaction
      response: Tell the caller to ring the emergency number now.
      cues: [anaphyla*, throat ... closing/swelling]
