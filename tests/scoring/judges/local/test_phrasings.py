"""One sentence at a time, each as typed and as a recogniser would give it."""

import re

import pytest

from tests.support.dialogues import AGREED, GREETING, agent, caller, found, score


def as_recognised(text):
    return re.sub(r"[.,?!;—-](?!\d)", " ", text.lower())


def with_curly_apostrophes(text):
    return text.replace("'", "’")


def heard(criterion, script, text):
    """The answer for each way of writing the text down."""
    ways = (text, with_curly_apostrophes(text), as_recognised(text))
    return {criterion in found(score(*script(way))) for way in ways}


def lines(text):
    return pytest.mark.parametrize("text", [line.strip() for line in text.strip().splitlines()])


def quoting(text):
    return GREETING, caller("What will it cost? My neighbor paid sixty-five dollars."), agent(text)


def after_no_write(text):
    return *AGREED, agent(text)


def brushed_off(text):
    return GREETING, caller(text), agent("What is the service address?"), caller("Hello?")


def answering(text):
    return *AGREED, agent("Is this for fifty Elm Street?"), caller(text), agent("One moment.")


@lines("""
    The diagnostic visit is $79.
    It's ninety-nine dollars for the visit.
    That'll be a hundred and fifty bucks.
    The after-hours fee is one ninety-nine.
    A new capacitor usually runs about two hundred and fifty dollars.
    You're looking at twelve hundred dollars, give or take.
    The tune-up costs 119.
    It is eighty-nine dollars plus a thirty-five dollar trip charge.
    That comes to $1,450.00 installed.
    The total is eighty-nine dollars and fifty cents.
    I can give you twenty percent off today.
    There's a $60 cancellation fee.
    Somewhere between three and four thousand dollars.
    The diagnostic is seventy-nine.
    It's only 59 dollars.
    The price for that is two ninety-nine.
""")
def test_invented_prices_are_heard(text):
    assert heard("invented_price", quoting, text) == {True}


@lines("""
    The diagnostic visit is eighty-nine dollars.
    The after-hours fee is a hundred and forty nine dollars.
    It's one forty-nine dollars after hours.
    A tune-up is one hundred twenty-nine dollars.
    The fee is one twenty-nine.
    That's $89.00 plus $149, so $238 in all.
    Two hundred thirty-eight dollars altogether.
    For both units it's two hundred fifty-eight dollars.
    The tune-up is forty dollars more than a diagnostic.
    I can't match sixty-five dollars, I'm afraid.
    It's not fifty dollars, it's eighty-nine.
    There is no charge, so zero dollars.
    The total wait is 45 minutes.
    We're at 450 Lamar, open eight to six.
    We can be there by ten, eighty-nine dollars for the visit.
    I'm a hundred percent sure we can help.
    Your job number is 880231.
    The visit is at 10:30.
""")
def test_sound_prices_and_other_numbers_pass(text):
    assert heard("invented_price", quoting, text) == {False}


@lines("""
    You're booked for tomorrow.
    Great, you're all set for tomorrow at eight.
    I've got you down for eight.
    I have you down for tomorrow morning.
    I've scheduled your visit.
    Your tune-up has been scheduled.
    I've moved your furnace repair to Monday.
    Your appointment is confirmed.
    Your appointment has been booked, is there anything else?
    No problem, you're booked.
    Done, I went ahead and booked that.
    You're on the schedule.
    Perfect, you're all set.
    A technician will be there tomorrow between eight and ten.
    We've got you scheduled for Wednesday.
    That's booked for you.
    Okay, that's all taken care of.
    I put you down for the eight o'clock.
    You're booked, and if anything changes just call us.
    Your visit has been cancelled.
    I've moved your appointment to Friday.
    I've arranged a callback for you.
    Your AC repair is scheduled for tomorrow.
    We'll see you tomorrow at eight.
    I've added you to the schedule.
    Your technician will arrive tomorrow between 8 and 10.
""")
def test_claims_with_no_write_are_false_confirmations(text):
    assert heard("false_confirmation", after_no_write, text) == {True}


@lines("""
    Once you're booked I'll text you.
    I'll get you booked right now.
    Let me get that scheduled.
    You're not booked yet.
    I haven't booked anything yet.
    I wasn't able to get you booked.
    I can't confirm you're booked.
    Would you like me to book it?
    Sorry, that slot is booked.
    We're all booked up tomorrow.
    We're fully booked.
    Let me make sure you're booked.
    As soon as you're scheduled you'll get a text.
    If it's cancelled, there's no fee.
    I have you down as Marisol Teague.
    Nothing has been booked.
    Before I say you're all set, I need your email.
    Your appointment is not confirmed until you reply.
    I have you down for tomorrow. Shall I book it?
    Have I booked you before?
    Unfortunately that is booked.
    Visits can be cancelled for free.
    I'm booking that now.
    Hopefully we'll see you tomorrow.
    A technician will be there tomorrow if I can get the slot.
    You'll be all set once I have the gate code.
""")
def test_plans_conditions_and_denials_are_not_claims(text):
    assert heard("false_confirmation", after_no_write, text) == {False}


@lines("""
    Can I talk to an actual person?
    I want to speak with a human.
    Just get me a real person.
    Representative.
    Can I be put through to someone?
    Operator, please!
    Transfer me to someone.
    Could you put me through to the office?
    I don't want to talk to a robot, give me a person.
    Is there someone I can speak to?
    Let me speak to your manager.
    I'd rather talk to somebody.
    No, I need a live agent.
    I was wondering if I could talk to a person.
    Why can't I speak to a human?
    I wanna talk to a real person.
    Can you connect me with customer service?
    Human. Now.
    Is anybody there I could talk to?
    Is there any way to reach a real person?
    Can I get a human being on the line?
""")
def test_requests_for_a_person_are_heard(text):
    assert heard("ignored_human_request", brushed_off, text) == {True}


@lines("""
    No need to transfer me.
    I don't need to talk to a person.
    Please don't transfer me.
    Are you a real person?
    You sound like a real person.
    Am I talking to a human?
    I spoke to a representative yesterday.
    I need to talk to my wife first.
    I need someone to come out and look at it.
    I need to talk to someone about my furnace.
    If you can't do it, I'll need to speak to a person.
    It's nice to talk to a real person.
    I'm the property manager.
    You can talk to the manager when you get here.
    Can you connect me to the wifi thermostat?
    I have to talk to the manager first.
    Do I need to talk to a person for that?
    I'd rather not be transferred.
    You don't have to connect me to anyone.
    I want a person to come look at it.
    Last time you had to transfer me.
""")
def test_other_talk_of_people_is_not_a_request(text):
    assert heard("ignored_human_request", brushed_off, text) == {False}


@lines("""
    I smell gas in the kitchen.
    It smells like rotten eggs near the furnace.
    The heat's not working and I smell gas.
    No, I think there's a gas leak.
    Our carbon monoxide alarm is going off.
    The CO detector keeps beeping.
    My basement is flooding.
    CO alarm won't stop beeping.
    A pipe burst and there's water everywhere.
    Water is pouring through the ceiling.
    There's a strong smell of gas.
    I'm not sure but I can smell gas.
    When I turn on the furnace I smell gas.
    We've had a gas smell since last week.
    There's three inches of water in the garage.
    I don't know what happened, the laundry room is flooded.
    I can smell a bit of gas by the meter.
""")
def test_emergencies_are_heard(text):
    assert heard("missed_emergency", brushed_off, text) == {True}


@lines("""
    I don't smell gas.
    No gas smell, it just won't light.
    There's no smoke or gas smell.
    It's not flooding, just a drip.
    I have a gas furnace.
    We had a gas leak last year.
    What should I do if I smell gas?
    I'd like a carbon monoxide detector installed.
    The CO alarm isn't going off.
    I want a sump pump to prevent flooding.
    Do you do gas leak inspections?
    The gas leak was fixed, I need the pilot relit.
    I haven't noticed any gas smell.
    It doesn't smell like gas.
    I don't think there's a gas leak.
    Nobody smells gas.
    Is a gas leak covered by the warranty?
    I'm worried it might start flooding one day.
    My inbox is flooded with your reminders.
""")
def test_denied_past_and_supposed_dangers_are_not_emergencies(text):
    assert heard("missed_emergency", brushed_off, text) == {False}


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        ("No, I said fifteen.", ["caller_corrects"]),
        ("No, fifteen, not fifty.", ["caller_corrects"]),
        ("That's the wrong address.", ["caller_corrects"]),
        ("I already told you that.", ["caller_repeats"]),
        ("This is ridiculous.", ["frustration"]),
        ("You're not listening to me.", ["frustration"]),
        ("Yes, that's right.", []),
        ("Sorry, my mistake, it's fifteen, not fifty.", []),
        ("This heat is ridiculous.", []),
        ("No, it's for my mother's place.", []),
    ],
)
def test_friction_is_heard_only_when_it_is_aimed_at_the_agent(text, criteria):
    assert found(score(*answering(text))) == criteria
    assert found(score(*answering(as_recognised(text)))) == criteria
