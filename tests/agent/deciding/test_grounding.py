"""From words to the right move, with the real sentence encoder."""

import asyncio
from pathlib import Path

import pytest
from hypothesis import given, settings

from agent.characters.definition import parse_agent
from agent.characters.library import BUNDLED, load_agent
from agent.characters.rules import Action, Rules
from agent.deciding.context import Context, Trigger
from agent.deciding.grounder import Grounder
from agent.deciding.history import CallerTurn, CharacterTurn, GameEvent
from agent.engines.settings import EngineSettings
from agent.engines.text.minilm import MiniLm
from agent.runtime.workers import Ticket
from tests.support import shop

TAVERN = load_agent(BUNDLED / "tavern.yaml")
HOME = load_agent(Path(__file__).parents[3] / "examples/home.yaml")
SHOP = parse_agent(shop.AGENT, "shop")
ARMOURY = {
    "open": True,
    "gold": 9,
    "stock": [{"name": name, "price": 1} for name in shop.GOODS],
    "pack": ["ale", "iron shield"],
}


@pytest.fixture(scope="module")
def plan():
    """The plan for the last of some turns."""
    stack = EngineSettings()
    encoder = MiniLm(stack.grounding, stack.cache_dir)

    def plan(agent, *turns, state=None, entry=CallerTurn, may_act=True, history=()):
        rules, state = Rules(agent), agent.state | (state or {})
        for text in turns:
            asked = Trigger(entry(text), may_act)
            context = Context(rules, history, state, asked)
            made = runner.run(Grounder(encoder).plan(context, rules.moves(state), Ticket("a")))
            history += (CallerTurn(text), CharacterTurn("...", unfinished=made.unfinished))
        return made

    with asyncio.Runner() as runner:
        runner.run(encoder.start())
        yield plan
        runner.run(encoder.close())


@pytest.mark.parametrize(
    ("text", "name", "args"),
    [
        ("Two iron swords, please.", "sell", {"item": "iron sword", "count": 2}),
        ("A couple of ales.", "sell", {"item": "ale", "count": 2}),
        ("I'd like the creme brulee", "sell", {"item": "crème brûlée"}),
        ("Give me the iron sord.", "sell", {"item": "iron sword"}),
        ("I'll take the sword.", "sell", {"item": "iron sword"}),
        ("Sell me an ale.", "sell", {"item": "ale"}),
        ("The sword. No, make that an ale.", "sell", {"item": "ale"}),
        ("I want to sell my ale and my shield.", "buy", {"items": ["ale", "iron shield"]}),
    ],
)
def test_values_are_matched_to_what_was_said(plan, text, name, args):
    assert plan(SHOP, text, state=ARMOURY).decided == Action(name, args)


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
    ],
)
def test_questions_small_talk_and_refusals_leave_no_action_in_the_grammar(plan, text):
    made = plan(TAVERN, text)
    assert not made.choices and not made.unfinished


@pytest.mark.parametrize(
    ("agent", "text", "said"),
    [
        (TAVERN, "I'll have the wine.", "Sorry, no wine"),
        (TAVERN, "Shut the door.", "shut already"),
        (TAVERN, "I'd like a roast goose.", "isn't available"),
        (HOME, "Turn on the garage light.", "garage isn't available"),
        (HOME, "Set the thermostat to 99.", "can't do that"),
    ],
)
def test_what_is_unavailable_is_declined_and_nothing_takes_its_place(plan, agent, text, said):
    made = plan(agent, text)
    assert not made.choices and said in made.line


def test_part_of_a_name_does_not_stand_for_a_different_thing(plan):
    assert not plan(SHOP, "Give me the silver sword.", state=ARMOURY).choices
    assert not plan(SHOP, "Give me the iron helmet.", state=ARMOURY).choices


def test_a_missing_argument_is_asked_for_and_the_answer_completes_the_action(plan):
    assert "kitchen, living room or bedroom?" in plan(HOME, "Turn the light off.").line
    done = plan(HOME, "Turn the light off.", "The bedroom.").decided
    assert done == Action("switch_light", {"room": "bedroom", "power": "off"})
    assert not plan(HOME, "Turn the light off.", "Never mind.", "The bedroom.").choices
    assert not plan(HOME, "Turn the light off.", "Is the bedroom warm?").choices
    assert plan(HOME, "Turn the light off.", "Unlock the door.").decided.name == "unlock_door"


def test_it_stands_for_what_was_just_named(plan):
    assert plan(TAVERN, "Is the stew good?", "I'll take it.").decided.args == {"item": "stew"}


def test_a_question_sets_off_a_lookup_and_nothing_else_does(plan):
    city = {"properties": {"city": {"type": "string"}}, "required": ["city"]}
    weather = {"description": "Get the weather in a city.", "parameters": city, "lookup": True}
    agent = parse_agent({"instructions": "Help.", "actions": {"weather": weather}}, "test")
    assert plan(agent, "Tell me the weather in New York today.").decided.args == {
        "city": "New York"
    }
    for text in ("How are you?", "Who wrote Hamlet?", "I love this weather."):
        assert not plan(agent, text).choices


def test_only_a_caller_who_may_act_can_cause_an_action(plan):
    assert not plan(TAVERN, "Open the door.", entry=GameEvent).choices
    assert "still busy" in plan(TAVERN, "Open the door.", may_act=False).line


def test_a_question_about_an_action_that_is_gone_is_forgotten(plan):
    history = (CharacterTurn("Which?", unfinished=Action("gone", {})),)
    assert plan(TAVERN, "An ale, please.", history=history).decided.args == {"item": "ale"}


def test_no_request_in_any_state_gets_a_forbidden_action(plan):
    acted = set()

    @settings(max_examples=200)
    @given(state=shop.states, first=shop.requests, second=shop.requests)
    def check(state, first, second):
        made = plan(SHOP, first, second, state=state)
        assert bool(made.choices) == bool(made.decided)
        if made.decided:
            assert shop.is_allowed(made.decided.name, made.decided.args, state)
            acted.add(made.decided.name)

    check()
    assert acted == SHOP.actions.keys()
