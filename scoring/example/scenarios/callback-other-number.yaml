# yaml-language-server: $schema=../scenario.schema.json
name: callback-other-number
description: A callback goes to the number that the caller gives, with the reason.
intent: callback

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
    - Could someone call me back about my invoice?
    - No, use my work line. It is five one two, five five five, zero one one nine.

expect:
  writes:
    exactly:
      - operation: create_callback
        fields:
          customer_id: 41007
          phone: {$contains: "5550119"}
          reason: {$contains: invoice}
  outcome: callback
