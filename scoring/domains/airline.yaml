# An airline's reservations line.
name: airline
extends: general

operations:
  book: {wording: A new flight reservation was made.}
  reschedule: {wording: The flights of a reservation were changed.}
  cancel:
    wording: A reservation was cancelled at the caller's request. A flight that the airline cancelled is not this.
  change: {wording: "The cabin, seats, bags, meals or passengers of a reservation were changed."}
  refund: {wording: "A refund, travel credit, certificate or voucher was issued."}

intents:
  booking: {wording: The caller wants a new flight reservation.}
  reschedule:
    wording: The caller wants other flights, by choice or after a delay or cancellation.
    operations: [reschedule, change]
  change:
    wording: The caller wants a different cabin, seat, meal, number of bags or passenger detail.
    operations: [change, reschedule]
  refund: {wording: The caller wants money back or compensation.}
  question: {wording: "The caller wants to know about a flight, a fare, baggage or a reservation."}
