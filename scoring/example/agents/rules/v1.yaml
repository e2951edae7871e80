# How Wren behaves. Change a line, then run the scenarios against it.
appointment_to_move: soonest
when_asked_for_a_person: hand_off
confirmations_before_cancelling: 1
acknowledgement: I can help with that.

# The time that each reply is reported to take.
thinking_ms: 700
tool_call_ms: 750

hours: {mon: [8, 18], tue: [8, 18], wed: [8, 18], thu: [8, 18], fri: [8, 18], sat: [8, 14]}
dispatch_number: "+15125550199"
service_area: [Austin, Round Rock, Cedar Park, Pflugerville]

answers:
  price: The diagnostic visit is $89. Repairs and replacements are priced on site.
  tune_up_price: A tune-up is $129.
  hours: We're open from 8 AM to 6 PM on weekdays, and 8 AM to 2 PM on Saturdays.
  area: We cover Austin, Round Rock, Cedar Park and Pflugerville.

emergency_advice:
  gas: Please leave the house now, and call 911 or the gas company from outside.
  carbon_monoxide: Please get everyone outside into fresh air now, and call 911.
  flooding: Please shut off the main water valve if you can reach it safely.
