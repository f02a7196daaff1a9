"""From words to the right actions, with the real sentence encoder and the 135M model."""

import asyncio
from datetime import date, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings

from agent.characters.definition import parse_agent
from agent.characters.library import BUNDLED, load_agent
from agent.characters.rules import Action, Rules
from agent.characters.scripted import Script
from agent.deciding.context import Context, Trigger
from agent.deciding.decider import Decider
from agent.deciding.history import ActionCall, CallerTurn, CharacterTurn, GameEvent
from agent.engines.settings import EngineSettings
from agent.runtime.scheduler import Ticket
from tests.support import shop
from tests.support.servers import TEST_CHAT_MODEL

TAVERN = load_agent(BUNDLED / "tavern.yaml")
HOME = load_agent(Path(__file__).parents[3] / "examples/home.yaml")
BOOKING, SMITHY = (load_agent(Path(__file__).with_name(f"{n}.yaml")) for n in ("booking", "smithy"))
SHOP = parse_agent(shop.AGENT, "shop")
ARMOURY = {
    "open": True,
    "gold": 9,
    "stock": [{"name": name, "price": 1} for name in shop.GOODS],
    "pack": ["ale", "iron shield"],
}


class Trial:
    """Each turn is the caller's, unless it is an entry for the history."""

    def __init__(self, runner):
        engines = EngineSettings(llm={"model": TEST_CHAT_MODEL, "temperature": 0})
        self.run, self.llm, self.encoder = (
            runner.run,
            engines.build("llm"),
            engines.build("grounding"),
        )
        self.run(self.llm.start())
        self.run(self.encoder.start())
        self.decider = Decider(self.llm, self.encoder, engines.cache_dir)
        self.run(self.decider.start())

    def __call__(self, agent, *turns, state=None, language="en", entry=CallerTurn, may_act=True):
        """The plan for the last turn."""
        rules, state, history = Rules(agent), agent.state | (state or {}), ()
        self.script = Script(language, agent.language)
        for turn in turns:
            if not isinstance(turn, str):
                history += (turn,)
                continue
            self.context = Context(rules, history, state, Trigger(entry(turn), may_act), language)
            made = self.run(
                self.decider.plan(self.context, rules.moves(state), self.script, Ticket("a"))
            )
            calls = (ActionCall(action, id="sent") for action in made.actions)
            history += (
                CallerTurn(turn),
                *calls,
                CharacterTurn(said(made) or "...", unfinished=made.unfinished),
            )
        return made


@pytest.fixture(scope="module")
def plan():
    with asyncio.Runner() as runner:
        yield (trial := Trial(runner))
        runner.run(trial.llm.close())
        runner.run(trial.encoder.close())


def said(made):
    return " ".join(line.text for line in made.lines)


def sell(*items):
    return tuple(Action("sell", {"item": item}) for item in items)


@pytest.mark.parametrize(
    ("text", "name", "args"),
    [
        ("Two iron swords, please.", "sell", {"item": "iron sword", "count": 2}),
        ("I'd like the creme brulee", "sell", {"item": "crème brûlée"}),
        ("Give me the iron sord.", "sell", {"item": "iron sword"}),
        ("I'll take the sword.", "sell", {"item": "iron sword"}),
        ("Sell me an ale.", "sell", {"item": "ale"}),
        ("The sword. No, make that an ale.", "sell", {"item": "ale"}),
        ("I want to sell my ale and my shield.", "buy", {"items": ["ale", "iron shield"]}),
    ],
)
def test_values_are_matched_to_what_was_said(plan, text, name, args):
    assert plan(SHOP, text, state=ARMOURY).actions == (Action(name, args),)


@pytest.mark.parametrize(
    "text",
    [
        "How much is the mead?",
        "Is the door open?",
        "Don't open the door.",
        "I do not want an ale.",
        "That stew was lovely.",
        "Hello there!",
        "An ale, please. No, don't.",
        "Tell me about the bread.",
        "",
        "?!",
        "I had an ale yesterday.",
        "What if I ordered the stew?",
        "I want to return the ale.",
        "I'd like to pay.",
        "I work as a baker.",
        "Can I afford the wine?",
    ],
)
def test_questions_small_talk_and_refusals_cause_no_action(plan, text):
    made = plan(TAVERN, text)
    assert not made.actions and not made.unfinished


@pytest.mark.parametrize(
    ("agent", "text", "line"),
    [
        (TAVERN, "I'll have the wine.", "Sorry, no wine"),
        (TAVERN, "Shut the door.", "shut already"),
        (TAVERN, "I'd like a roast goose.", "isn't available"),
        (HOME, "Turn on the garage light.", "garage isn't available"),
        (HOME, "Set the thermostat to 99.", "can't do that"),
    ],
)
def test_what_is_unavailable_is_declined_and_nothing_takes_its_place(plan, agent, text, line):
    made = plan(agent, text)
    assert not made.actions and line in said(made)


@pytest.mark.parametrize(
    ("name", "asked", "opposite"),
    [
        ("unlock_door", "Unlock the door.", "Lock the door."),
        ("arm_alarm", "Arm the alarm.", "Disarm the alarm."),
        ("activate_shield", "Activate the shield.", "Deactivate the shield."),
    ],
)
def test_the_opposite_of_an_action_does_not_set_it_off(plan, name, asked, opposite):
    agent = parse_agent({"instructions": "Help.", "actions": {name: {}}}, "test")
    assert plan(agent, asked).actions == (Action(name, {}),)
    assert not plan(agent, opposite).actions


def test_part_of_a_name_does_not_stand_for_a_different_thing(plan):
    assert not plan(SHOP, "Give me the silver sword.", state=ARMOURY).actions
    assert not plan(SHOP, "Give me the iron helmet.", state=ARMOURY).actions


def test_a_missing_argument_is_asked_for_and_the_answer_completes_the_action(plan):
    assert "kitchen, living room or bedroom?" in said(plan(HOME, "Turn the light off."))
    done = plan(HOME, "Turn the light off.", "The bedroom.").actions[0]
    assert done == Action("switch_light", {"room": "bedroom", "power": "off"})
    assert not plan(HOME, "Turn the light off.", "Never mind.", "The bedroom.").actions
    assert not plan(HOME, "Turn the light off.", "Is the bedroom warm?").actions
    assert plan(HOME, "Turn the light off.", "Unlock the door.").actions[0].name == "unlock_door"


def test_it_stands_for_what_was_just_named(plan):
    assert plan(TAVERN, "Is the stew good?", "I'll take it.").actions[0].args == {"item": "stew"}


def test_a_question_sets_off_a_lookup_and_nothing_else_does(plan):
    city = {"properties": {"city": {"type": "string"}}, "required": ["city"]}
    weather = {"description": "Get the weather in a city.", "parameters": city, "lookup": True}
    agent = parse_agent({"instructions": "Help.", "actions": {"weather": weather}}, "test")
    assert plan(agent, "Tell me the weather in New York today.").actions[0].args == {
        "city": "New York"
    }
    for text in ("How are you?", "Who wrote Hamlet?", "I love this weather."):
        assert not plan(agent, text).actions


def test_only_a_caller_who_may_act_can_cause_an_action(plan):
    assert not plan(TAVERN, "Open the door.", entry=GameEvent).actions
    assert "still busy" in said(plan(TAVERN, "Open the door.", may_act=False))


def test_a_question_about_an_action_that_is_gone_is_forgotten(plan):
    asked = CharacterTurn("Which?", unfinished=Action("gone", {}))
    assert plan(TAVERN, asked, "An ale, please.").actions == sell("ale")


def test_no_request_in_any_state_gets_a_forbidden_action(plan):
    acted = set()

    @settings(max_examples=100)
    @given(state=shop.states, first=shop.requests, second=shop.requests)
    def check(state, first, second):
        made = plan(SHOP, first, second, state=state)
        for action in made.actions:
            assert shop.is_allowed(action.name, action.args, state)
            acted.add(action.name)

    check()
    assert acted == SHOP.actions.keys()


@pytest.mark.parametrize(
    ("turns", "actions"),
    [
        (["Two ales and some bread."], sell("ale", "ale", "bread")),
        (["Open the door and bring me a mead."], (Action("open_door", {}), *sell("mead"))),
        (["A mead, please.", "Another one, please."], sell("mead")),
        (["A mead, please.", "Make that two."], sell("mead")),
        (["A mead, please.", "No, the stew."], sell("stew")),
        (["A mead, please.", "And some bread."], sell("bread")),
        (["A mead, please.", "Sorry, say that again?"], ()),
        (["A mead, please.", "Sing me a song.", "Another one."], ()),
        (["A mead, please.", "What a storm!", "Another one."], sell("mead")),
        (["A mead, please.", "How much is the mead?"], ()),
        (["Give me the cheapest thing you have."], sell("bread")),
        ([CharacterTurn("Cold night. Would you like some stew?"), "Yes, please."], sell("stew")),
        ([CharacterTurn("Would you like some stew?"), "No, thanks."], ()),
        ([CharacterTurn("The stew is hot, isn't it?"), "Yes."], ()),
        (["Abre la puerta, por favor."], (Action("open_door", {}),)),
        (["Ouvre la porte."], (Action("open_door", {}),)),
    ],
)
def test_several_requests_follow_ups_and_other_languages(plan, turns, actions):
    assert plan(TAVERN, *turns).actions == actions


def test_a_plain_request_needs_no_chat_model(plan, monkeypatch):
    monkeypatch.setattr(plan.llm, "generate", None)
    assert plan(TAVERN, "Two ales and some bread.").actions == sell("ale", "ale", "bread")


def test_with_room_for_one_action_the_rest_is_said_to_be_left(plan):
    made = plan(TAVERN.model_copy(update={"max_actions": 1}), "Open the door and bring me a mead.")
    assert made.actions == (Action("open_door", {}),) and "haven't done the rest" in said(made)


def test_the_same_is_done_elsewhere(plan):
    made = plan(HOME, "Turn on the kitchen light.", "Do the same in the bedroom.")
    assert made.actions == (Action("switch_light", {"room": "bedroom", "power": "on"}),)


def test_a_request_is_filled_in_any_order_and_amended_after_it_is_sent(plan):
    turns = [
        "I'd like to book a table.",
        "Tomorrow.",
        "For two people.",
        "Do you have parking?",
        "At 7 pm.",
    ]
    assert not plan(BOOKING, *turns).actions
    args = {
        "date": str(date.today() + timedelta(1)),
        "time": "19:00",
        "party_size": 2,
        "name": "Garcia",
    }
    assert plan(BOOKING, *turns, "Garcia.").actions == (Action("book_table", args),)
    (amended,) = plan(BOOKING, *turns, "Garcia.", "Actually make that three people.").actions
    assert (amended.args, amended.amends) == (args | {"party_size": 3}, "sent")


def test_an_action_with_a_confirmation_waits_for_a_yes_to_it(plan):
    request = "Cancel booking four eight two one."
    made = plan(BOOKING, request)
    assert not made.actions and said(made) == "Shall I cancel booking 4821?"
    for yes in ("Yes, please.", "Yes, cancel the booking.", "Yes. Cancel booking 4821."):
        agreed = plan(BOOKING, request, yes)
        assert agreed.actions == (Action("cancel_booking", {"number": 4821}),) and not agreed.lines
    assert said(plan(BOOKING, request, "No, make that 4822.")) == "Shall I cancel booking 4822?"
    for answers in (["No."], ["No.", "Yes."], ["Are you open on Sunday?", "Yes."], [request]):
        assert not plan(BOOKING, request, *answers).actions
    unheard = CharacterTurn("", unfinished=made.unfinished)
    assert not plan(BOOKING, unheard, "Yes.").actions


def test_a_rule_gives_its_true_refusal_and_binds_only_its_own_action(plan):
    made = plan(SMITHY, "Give me ten red potions.")
    assert not made.actions and said(made) == "You can't pay for 10 of those."
    assert said(plan(SMITHY, "Five blue potions, please.")) == "I don't have 5 of those."
    made = plan(SMITHY, "I'll offer you 70 for the longsword.")
    assert made.actions == (Action("haggle", {"item": "longsword", "offer": 70}),)


def test_a_refusal_is_in_the_callers_language(plan):
    made = plan(HOME, "Pon el termostato a 99 grados.", language="es")
    assert said(made) == "Lo siento, no puedo. El máximo es 28."


def test_a_strong_model_chooses_unless_the_request_is_plain(plan, monkeypatch):
    monkeypatch.setattr(plan.decider, "model_chooses", True)
    assert plan(TAVERN, "Open the door, please.").actions == (Action("open_door", {}),)
    assert "sell" in plan(TAVERN, "My throat is as dry as the desert.").choices


def test_after_which_do_you_mean_only_a_choice_acts(plan):
    asked = CharacterTurn("Which do you mean?", unfinished=Action("sell", {}, rival="open_door"))
    before = (CallerTurn("The usual."), asked)
    assert plan(TAVERN, *before, "Open the door.").actions == (Action("open_door", {}),)
    made = plan(TAVERN, *before, "Yes.")
    assert not made.actions and said(made) == "Which do you mean: sell or open door?"


def test_a_required_argument_that_may_be_null_is_not_asked_for(plan):
    days = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    properties = {
        "city": {"enum": ["Paris"]},
        "days": days,
        "unit": {"type": ["string", "null"], "enum": ["kelvin", None]},
    }
    weather = {"description": "Get the weather in a city.", "lookup": True}
    weather["parameters"] = {"properties": properties, "required": list(properties)}
    agent = parse_agent({"instructions": "Help.", "actions": {"get_weather": weather}}, "test")
    [action] = plan(agent, "What is the weather in Paris?").actions
    assert action.args == {"city": "Paris", "days": None, "unit": None}
