# A hotel's reservations line and front desk.
name: hotel
extends: general

outcomes:
  service_requested: {wording: A guest's request was passed to staff., conversion: false}

operations:
  book: {wording: A room was reserved.}
  reschedule: {wording: The dates of a stay were changed.}
  request_service:
    wording: A guest's request for housekeeping, a repair or a wake-up call was recorded.
    outcome: service_requested
    also_shown_by: [order, change, callback, book]

intents:
  booking: {wording: The caller wants a room.}
  reschedule: {wording: The caller wants the dates of a stay changed.}
  lead: {wording: The caller asks about a group booking or an event.}
  guest_service:
    wording: A guest wants something brought, cleaned or mended, or a wake-up call.
    operations: [request_service, order, callback]
    steps:
      request_recorded: {wording: The request was recorded., evidence: written}
      confirmed: {wording: The result was confirmed to the caller., evidence: confirmation}
    cues: [wake-up call, more/extra/fresh towels/pillows/blankets, clean my/our room]
