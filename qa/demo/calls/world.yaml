first_names: [Marisol, Dale, Priya, Tom, Keisha, Walt, Noor, Gus, Lena, Andre, Joyce, Hector, Beth, Omar,
  Carla, Ray, Mei, Curtis, Dana, Felix, Rosa, Glenn, Tasha, Victor, Irene, Sam, Yolanda, Neil, Bianca, Earl,
  Hannah, Luis, Pam, Devin, Anita, Ross, Camille, Jorge, Trish, Kofi]
last_names: [Okafor, Brandt, Villareal, Nguyen, Pruitt, Castellano, Whitlock, Haddad, Lindqvist, Boone,
  Ferreira, Tolliver, Kowalczyk, Abernathy, Salinas, Raman, Dunleavy, Osei, Marchetti, Yarbrough, Quintero,
  Hollis, Takeda, Novak, Gaither, Escamilla, Renner, Pickens, Baptiste, Sorrell]
streets: [Larkspur Bend, Old Quarry Trail, Cinder Hollow, Mesquite Run, Heron Point Drive, Tumbleweed Cove,
  Sable Ridge Road, Pecan Mill Lane, Dry Fork Court, Winecup Way, Foxglove Terrace, Limestone Gap,
  Wagon Rut Road, Blue Agave Drive, Kestrel Loop, Persimmon Hill, Cattail Crossing, Copper Kettle Lane]

services:
  ac_repair: AC repair
  furnace_repair: furnace repair
  tune_up: tune-up
  drain: drain cleaning
  water_heater: water heater visit
  plumbing: plumbing visit

# What the caller rang about, what the agent asks next, and the answer. `season` is optional.
problems:
  - service: ac_repair
    season: warm
    summary: AC running but not cooling
    said: "[my AC is running but it's blowing warm air|the air conditioner's on, but it's not cooling at all]"
    asked: Is the outdoor unit running?
    told: "[The fan's spinning, yeah. It's just eighty-three in here.|I went and looked, and it's humming, but nothing's turning.]"
  - service: ac_repair
    season: warm
    summary: Ice on the AC line
    said: "[our AC quit cooling and there's ice on the copper line outside|the AC froze up on us again]"
    asked: Have you been able to switch it off so it can thaw?
    told: "[I did about an hour ago.|Not yet. I'll do that when we hang up.]"
  - service: ac_repair
    summary: Outdoor unit is loud
    said: "the AC unit outside is making [this awful grinding|a loud rattling] noise"
    asked: Does it do that the whole time it runs, or only when it starts?
    told: "[Mostly when it kicks on. The neighbor actually said something.|The whole time. I've been keeping it off.]"
  - service: furnace_repair
    season: cold
    summary: No heat
    said: "[we've got no heat. The furnace clicks a few times and then gives up|my furnace stopped working sometime last night]"
    asked: Is the thermostat screen still lit?
    told: "[It is. It's set to seventy and it says sixty-one.|Yeah, I put new batteries in and everything.]"
  - service: furnace_repair
    season: cold
    summary: Furnace short cycling
    said: "[the furnace is not working right, it runs about two minutes and shuts off|our furnace is blowing cold air half the time]"
    asked: Do you know when the filter was last changed?
    told: "[Oh, gosh. Summer, maybe?|I swapped it Sunday, thinking that was it. No luck.]"
  - service: furnace_repair
    season: cold
    summary: Furnace blower squeals
    said: "my furnace is making a [high squealing|loud banging] noise when it starts"
    asked: Is it still heating the house?
    told: "[It is, it just wakes the baby every time.|For now. I'd like to catch it before it quits.]"
  - service: tune_up
    summary: Seasonal tune-up
    routine: true
    said: "[I'd like to schedule our yearly tune-up|I got your postcard, and I'd like to book a tune-up|we just moved in and I want to schedule maintenance on the system]"
    asked: Is everything running normally at the moment?
    told: "[Far as I can tell. It's just been a while.|Oh, it's fine. My husband's been after me to call.|Seems to be, yeah.]"
  - service: drain
    summary: Kitchen drain clogged
    said: "[the kitchen drain is clogged and the plunger isn't doing a thing|our kitchen drain is clogged solid, and we've got company coming]"
    asked: Is it only that one, or are others slow as well?
    told: "[Just the kitchen. I suspect potato peels.|Only that one, as far as I know.]"
  - service: drain
    summary: Tub drain slow
    said: "[the tub drain upstairs is clogged, it takes an hour to empty|I have a clogged drain in the hall bathroom]"
    asked: Have you put any chemical cleaner down it? The technician will want to know.
    told: "[Half a bottle, yesterday. Didn't help.|No, I heard that stuff's bad for old houses.]"
  - service: water_heater
    summary: No hot water
    said: "[we have no hot water since this morning|the water heater stopped working, and I found out in the shower]"
    asked: Is it a tank or a tankless model?
    told: "[A tank, out in the garage. It came with the house.|Tankless. It's flashing some kind of code.]"
  - service: water_heater
    summary: Water heater rumbles
    said: "the water heater is making a [popping|rumbling] noise and we run out really fast"
    asked: About how old is it?
    told: "[The sticker's faded, but I'd guess eleven, twelve years.|No idea, honestly. Older than my kids.]"
  - service: plumbing
    summary: Faucet drips
    said: "[the bathroom faucet keeps dripping and it's driving me nuts|the outside faucet is leaking where the hose goes on]"
    asked: Is it a steady stream, or more of a drip?
    told: "[Just a drip. I've got a cup under it.|A drip, but it never stops.]"
  - service: plumbing
    summary: Toilet keeps running
    said: "[the downstairs toilet will not stop running|our guest toilet is broken, it keeps refilling by itself]"
    asked: Do you have another one you can use in the meantime?
    told: "[We do, it's just the noise.|Yeah, we're fine. I just don't want to see that bill.]"
  - service: plumbing
    summary: Disposal jammed
    said: "[the garbage disposal is broken, it only hums|my disposal quit working in the middle of dishes]"
    asked: Have you tried the reset button underneath?
    told: "[Twice. It hums and then it trips again.|I did, my brother-in-law walked me through it.]"

questions:
  - asked: "[how much is it just to have something looked at?|what do you charge for a diagnostic visit?]"
    answer: "The diagnostic visit is [$89|eighty-nine dollars]. Any repair is priced on site, before work starts."
  - asked: "[are you guys open on Saturdays?|what are your hours on the weekend?]"
    answer: We're open Saturday from eight to two, and closed on Sunday.
  - asked: "do you guys serve [Round Rock|Cedar Park|Pflugerville]?"
    answer: We do. We cover Austin, Round Rock, Cedar Park and Pflugerville.
  - asked: "how much is a tune-up these days?"
    answer: "A tune-up is [$129|a hundred and twenty-nine dollars]."
  - asked: "do you charge extra if it's at night?"
    answer: "Yes, there's an after-hours fee of [$149|one hundred forty-nine dollars]."
  - asked: "what time do you close during the week?"
    answer: We're here from eight in the morning until six, Monday to Friday.
  - asked: "do you charge anything if a visit has to be moved?"
    answer: No, there's no charge for that.

emergencies:
  - name: gas leak
    said: "[I smell gas in the laundry room, right by the water heater|there's a strong gas smell in the hallway and it's getting worse|it smells like rotten eggs all around the furnace]"
    advice: Please get everyone outside right now, and don't touch any switches. Call 911 from outside.
    done: "[Okay. Okay, we're on the porch.|All right, I'm grabbing the dog. We're out.]"
  - name: carbon monoxide
    said: "[our carbon monoxide alarm is going off and I've got a bit of a headache|the carbon monoxide detector keeps going off since the furnace came on]"
    advice: Please get everyone into fresh air right away and call 911. Don't go back in.
    done: "[Oh. Okay, we're going out front now.|Right. I've got the kids, we're in the yard.]"
  - name: flooding
    said: "[a pipe burst in the garage and there's water everywhere|the water heater burst and the hallway is flooding]"
    advice: If you can reach it safely, shut off the main water valve. It's usually near the meter.
    done: "[Hang on... okay, got it. It's slowing down.|My son's doing it now. Yeah, it stopped.]"
