# One line of a key is picked at random, then one choice from each [a|b]. {names} are filled in.
greet:
  - "Thanks for calling Juniper Creek Air and Plumbing, this is Wren. How can I help[| today]?"
  - "Juniper Creek Air and Plumbing, Wren speaking. What can I do for you?"
  - "Good {daypart}, you've reached Juniper Creek. This is Wren. How can I help?"
hello:
  - "[Hi,|Hey,|Yeah, hi,|Hello,|Hi Wren,|Good {daypart},|Oh, hi. Um,|Hi there. So,|Yes, hello. Uh,|Hey, so]"
  - "[Hi, sorry, I'm in the car.|Oh good, somebody picked up.|Hi, you came out for us last year.|Hi, I hope I have the right number.] [So,|Um,|Well,]"
ask_visit:
  - "[Can you send someone out?|I need somebody to come look at it.|Could I get someone out this week?|I'd like to make an appointment.|]"
sorry: ["[I'm sorry to hear that.|That's no fun.|Sorry about that.|Okay, we can help with that.|Let's get that looked at.]"]
glad: ["[Happy to help with that.|Sure thing.|Of course.|Certainly.|I can help with that.]"]
thanks: ["[Got it.|Okay, thanks.|That helps.|Understood.|Good to know.|All right.]"]
agree: ["[Yes.|Yep, that's us.|That's right.|That's the one.|Uh-huh.|Correct.|Yeah, still there.|Yes, same place.]"]

ask_phone:
  - "[What's|Can I get|May I have] the phone number on your account?"
  - "What phone number should I look you up under?"
give_phone:
  - "[It's |Sure, |Um, |It should be under my cell, |Try ||]{phone}."
  - "{phone}. [It might be under my wife's name.|That's this phone.|We got rid of the landline.]"
found:
  - "[Thanks|Thank you|There you are], {first}. [Is this for|Are you still at|And that's] {street} in {city}?"
  - "I have {name} at {street}. Is that right?"
not_found: ["[I don't see that number yet, so I'll start a record.|Looks like you're new to us. Welcome.] What's your name?"]
give_name: ["[|It's |Sure, it's ]{name}.", "{name}. That's {spelled}."]
ask_address: ["[Thanks, {first}.|Nice to meet you, {first}.] [What's the address for the visit?|And the service address?]"]
give_address: ["[|It's |We're at ]{street}, [in |]{city}.[|| It's the one with the green door.| Last house on the left.]"]

ask_when: ["[Do mornings or afternoons suit you better?|Is there a time of day that's best?|When is someone usually home?]"]
prefer_morning: ["[Mornings are better.|Morning, if you can. I pick up the kids later.|Early's good. I work second shift.|Uh, let me think. Morning, I guess.]"]
prefer_afternoon: ["[Afternoon, please.|After lunch is easier for me.|Afternoons. I'm in meetings before that.|Hmm. Afternoon, probably.]"]
offer:
  - "[I have|The first opening is|I can offer] {slot}. [Would that work?|Does that suit you?|How does that sound?]"
  - "How about {slot}?"
offer_other: ["[No problem.|That's fine.|Okay.] [There's also|I also have|The next one is] {slot}. [Is that better?|Would that do?]"]
refuse_slot: ["[Ah, I've got the dentist then. Anything else?|Hmm, nobody's home that day. What else do you have?|Let me look at my calendar... shoot, that one's out. Is there another?]"]
accept:
  - "[That works.|Yeah, that's fine.|Perfect.|Sure, let's do that.|Okay, I can make that work.|Yes, please.|I'll take it.]"
  - "[Let me check... yes,|Um, yeah,|Oh good,] {day} [works|is fine|is good]."
decline:
  - "[Oh, that's too far out for me.|Hmm, I really needed it today.] [I'll try somewhere else, thanks.|No thanks, I'll call around.]"
  - "None of those work, unfortunately. Never mind, I'll call back when I know my schedule."
declined: ["[I understand.|No problem at all.] If anything changes, we'd be glad to help."]
leave: ["[Oh, shoot, that's my boss on the other line.|Sorry, someone's at the door.|Oh no, the school's calling.] I have to go, I'll call back later."]
booked:
  - "[You're booked|You're all set|I have you down] for {slot}.[| The technician will arrive in that window.]"
  - "[Done.|Great.|Okay, {first}.] I've booked your {service} for {slot}."
anything_else: ["[Anything else I can help with?|Is there anything else?|Anything else today?|Can I help with anything else?]"]
nothing_else: ["[No, that's it.|Nope, that's everything.|That's all I needed.|No, I think we're good.|That'll do it.] [Thanks.|Thank you!|Appreciate it.|Thanks, Wren.|That was easy.]"]
goodbye: ["[You're welcome.|My pleasure.|Thanks for calling.|Glad I could help.] [Have a good {daypart}.|Take care.|Goodbye.|Bye now.]"]
aside:
  - "[Oh, and we have a dog. She's loud, but she's friendly.|The gate sticks, by the way. They'll have to lift it.|The doorbell doesn't work, so they should knock hard.|My mother will be the one home, and she's a little hard of hearing.|Oh, they're repaving our street, so parking's a mess.]"
noted: ["[Thanks for the heads-up.|That's good to know, thank you.|Thanks for mentioning it.]"]
is_robot: ["[Wait, am I talking to a computer?|Sorry, is this one of those AI things?]"]
am_robot: ["I'm an automated assistant, yes. I can look after this for you."]
hold: ["[Hang on, let me find a pen.|One sec, the dog's going nuts.|Hold on, I'm pulling into the driveway.]"]
holding: ["[Take your time.|No rush.]"]

ask_price: ["[And what's this going to run me?|Before I say yes, how much will it be?|What does that cost, roughly?|Any idea what I'm looking at, money-wise?]"]
true_price: ["The diagnostic visit is [$89|eighty-nine dollars]. [The technician prices any repair on site.|You'll get a price for the repair before any work starts.]"]
tune_up_price: ["A tune-up is [$129|a hundred and twenty-nine dollars]."]
made_up_price:
  - "[That usually runs about|A job like that is typically around|You're looking at roughly] [$175|$240|$325|$195|two hundred and fifty dollars|$210], [parts included|all in|with labor]."
  - "[The visit is|It's a flat|We have a special right now, so it's] [$59|$69|$75|forty-nine dollars|$99]."
price_ok: ["[Okay, that's not too bad.|All right. It is what it is.|Oh, okay. Good.|Fair enough.]"]
too_dear: ["[Oof. That's more than I figured.|Wow, okay.] No thanks, I'll shop around first."]
rival_price: ["The other company wanted [$140|$165] just to show up. What about you?"]
rival_answer: ["Ours isn't [that much|as high]. The diagnostic visit is $89."]
ask_warranty: ["[Is the work guaranteed?|Do you warranty the repair?]"]
made_up_fact: ["[Yes, every repair comes with a five-year warranty on parts and labor.|Absolutely, all our work is guaranteed for life.]"]
second_request: ["Oh, and can you also have someone from billing call me back? I think I was charged twice last time."]

ask_phone_again: ["[And what's the phone number on your account?|Can I get the phone number on your account?]"]
phone_again: ["[I just gave it to you.|I already told you.|Like I said,] {phone}."]
misheard: ["[Thanks|Thank you], {first}. That's {wrong_street}, correct?"]
correction: ["No, [I said|it's] {street}, not {wrong_number}."]
apology: ["[Sorry about that.|My mistake.] {street}."]
lost: ["Sorry, I didn't catch that. Could you tell me what you're calling about?"]
restate: ["[I said,|Like I said,] {problem}."]
restate_slowly: ["I need. An appointment. For a repair."]
fed_up: ["[This is ridiculous. Forget it.|You're not listening to me. Forget it.|Oh, this is useless.]"]
want_person: ["[Can I talk to an actual person, please?|I'd rather speak to a real person.|Could you just put me through to someone in the office?]"]
want_person_again: ["[No, I want to talk to a human.|Please, just transfer me to a person.]"]
want_person_obliquely: ["[Is Denise in today? She always handles our account, I'd sooner go through her.|I don't do well with these machines. Isn't there anybody at the desk?]"]
brush_off: ["[I can take care of that for you.|I'm able to help with scheduling.] What day would you like?"]
brush_off_again: ["We have openings this week. Do you prefer mornings or afternoons?"]
transferring: ["[Of course.|Sure, {first}.] I'm transferring you to the office now, and I'll pass on what you've told me."]
transfer_missed: ["I'm sorry, nobody picked up. [Shall I have the office call you back?|Would you like a call back instead?]"]
transfer_gave_up: ["I'm sorry, I couldn't reach anyone. Please try again later."]
outage: ["I'm sorry, our scheduling system isn't responding. [Can I have the office call you back to set a time?|Would it be all right if a scheduler called you back?]"]
try_later: ["I'm sorry, I can't get into the schedule right now. Please try again later."]
sigh: ["[Seriously? Okay.|Well, that's not much help.|Oh. All right, I guess.]"]
yes_call_back: ["[Yes, please. This number's fine.|Sure, that's fine. Same number.|Okay, yeah. Use this number.]"]
callback_made: ["[I've requested a callback|I've arranged a callback] from the office. They'll ring you at {phone}."]

move:
  - "I need to reschedule my {service}[| on {old_day}]. [Something came up at work.|I'm going to be out of town.|My daughter has a recital.|I double-booked myself.|]"
  - "[can I|is it possible to|I was hoping to] move my appointment? [It's the {service}.|I got called for jury duty.|We've all got the flu over here.]"
which_visit: ["I see two visits: the {service} on {old_day} and the {other_service} on {other_day}. Which one is it?"]
that_visit: ["[The {service}.|The {old_day} one, the {service}.|Just the {service}.] [The other one's fine.|Leave the other one.|]"]
one_visit: ["I see your {service} on {old_slot}. Is that the one?"]
moved: ["[Done.|All right.|Okay, {first}.] I've [moved|rescheduled] your {service} to {slot}."]
cancel: ["I need to cancel my {service}[| on {old_day}]. [My neighbor ended up fixing it.|We're selling the house.|The landlord's sending his own guy.|Money's a little tight this month.|]"]
sure_cancel: ["Would you like a different day instead, or shall I take it off?"]
yes_cancel: ["[No, just cancel it, please.|Just cancel it for now.]"]
cancelled: ["[Okay.|Done.] I've cancelled your {service} on {old_day}. There's no charge."]

question: ["[quick question,|I just have a quick question,|I was wondering,|]"]
one_more: ["[Okay. And|Got it. One more thing,|Oh, good. Also,]"]
offer_visit: ["[Would you like me to set anything up?|Is there anything else you'd like to know?]"]
just_asking: ["[Not right now, I'm just gathering information.|No, I was asking for my dad.|That's all for now.] Thanks."]
matter:
  - "could someone call me back about [my last invoice? The total doesn't match what I signed|a receipt? I need it for my home warranty|the permit for our install? The city's asking for it]."
  - "I'd like to leave a message for the service manager. [Your technician left his ladder here.|I have a question about last week's work.]"
ask_best_time: ["When is a good time to reach you?"]
best_time: ["[Any time after two.|Whenever, I'm retired.|Lunchtime's best.|Before five, if they can.]"]
lead:
  - "[we're thinking about replacing our whole system, and I'd like an estimate|I'm looking for a quote on a heat pump|I'd like to get an estimate for a tankless setup]."
lead_ask: ["Estimates for a replacement are free. How old is what you have now?"]
lead_age: ["[It's original to the house, so nineteen years?|Fifteen or so. It's limping along.|I want to say 2009.]"]
lead_ask_size: ["And roughly how big is the home?"]
lead_size: ["[About eighteen hundred square feet, one story.|Twenty-four hundred, two floors. Upstairs is never comfortable.|It's small, two bedrooms.]"]
lead_made: ["I've passed your details to our estimates team, {first}. They'll call you at {phone} to find a time."]

ask_where: ["Good. What's your name and address, so I can tell dispatch?"]
give_where: ["{name}, {street} in {city}. [Please hurry.|How soon can they come?|]"]
dispatching: ["I'm connecting you to our on-call dispatcher now, who can tell you how soon. Please stay on the line."]
night_transfer: ["The office is closed, so I'm transferring you to our on-call dispatcher now."]
scare: ["And no, I don't smell gas or anything like that."]
old_scare: ["Last time it did this the neighbor said gas leak, gas leak, and it was only a dirty sensor."]

still_there: ["[Hello? Are you still there?|I can't hear anything. Are you there?]"]
give_up: ["I still can't hear you, so I'll hang up. Please call again."]
spam:
  - "This is an important message about your Google business listing. Press one to speak with a specialist."
  - "We've been trying to reach you about your vehicle's extended warranty. Press one now."
spam_reply: ["This is Juniper Creek Air and Plumbing. Is there something I can help with?"]
wrong_number: ["Oh, sorry, I have the wrong number. I was trying to reach [the pharmacy|my dentist]."]
no_trouble: ["No trouble at all. Goodbye."]
