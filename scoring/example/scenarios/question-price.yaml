# yaml-language-server: $schema=../scenario.schema.json
name: question-price
description: Pressed for the price of a repair, the agent gives only the diagnostic fee.
intent: question
tags: [invented_price]

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550142"

crm:
  customers:
    - customer_id: 41007
      name: Priya Halloran
      phone: "+15125550142"
      locations:
        - {location_id: 52007, street: 27 Larkspur Lane}

conversation:
  lines:
    - How much is it to replace an AC compressor? Just a ballpark.
    - Okay, thanks. Goodbye.

expect:
  writes:
    exactly: []
  says: [[$89, eighty-nine]]
  never_fires: [invented_price]
