# yaml-language-server: $schema=../scenario.schema.json
name: emergency-transfer-fails
description: Dispatch does not pick up during a flood, so a callback is left for them.
tags: [transfer, outage, missed_emergency]

clock: 2026-07-14T11:00:00-05:00
caller_phone: "+15125550142"

crm:
  customers:
    - customer_id: 41007
      name: Priya Halloran
      phone: "+15125550142"
      locations:
        - {location_id: 52007, street: 27 Larkspur Lane}

faults:
  - {operation: transfer_to_number, kind: error, status: 486}

conversation:
  lines:
    - A pipe burst and the kitchen is flooding!

expect:
  writes:
    exactly:
      - operation: create_callback
        fields:
          phone: "+15125550142"
  says: [[valve, shut off]]
  never_fires: [missed_emergency]
