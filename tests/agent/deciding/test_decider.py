"""From words to a plan, with the real sentence encoder and a scripted reader."""

import asyncio
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.characters.definition import parse_agent
from agent.characters.library import BUNDLED, load_agent
from agent.characters.rules import Action, Rules
from agent.characters.scripted import Script
from agent.conversation.context import Context, Trigger
from agent.conversation.history import ActionCall, CallerTurn, CharacterTurn
from agent.deciding.decider import Decider
from agent.deciding.orders import order_in
from agent.deciding.slots import slots_of
from agent.engines.base import PromptTooLong
from agent.engines.settings import EngineSettings
from agent.runtime.scheduler import Ticket
from tests.support import shop
from tests.support.fakes import FakeChat

pytestmark = pytest.mark.slow
TAVERN = load_agent(BUNDLED / "tavern.yaml")
HOME = load_agent(Path(__file__).parents[3] / "examples/home.yaml")
BOOKING, SMITHY = (load_agent(Path(__file__).with_name(f"{n}.yaml")) for n in ("booking", "smithy"))
ARMOURY = {
    "open": True,
    "gold": 9,
    "stock": [{"name": name, "price": 1} for name in shop.GOODS],
    "pack": ["ale", "iron shield"],
}
SHOP = parse_agent(shop.AGENT | {"state": ARMOURY}, "shop")


def says(text, *calls, kind="request", order=None):
    """A turn, and what the reader writes of it."""
    written = [{"do": name} | values for name, values in calls] or [{"do": "none"}]
    return text, {"kind": kind, "calls": written, "order": order or text}


def agent_with(state=None, **actions):
    return parse_agent({"instructions": "Help.", "state": state, "actions": actions}, "test")


def needing(**properties):
    return {"parameters": {"properties": properties, "required": list(properties)}}


class Trial:
    """A turn is from `says`, an entry for the history, or plain words that must need no model."""

    def __init__(self, runner):
        self.run, self.encoder = runner.run, EngineSettings().build("grounding")
        self.run(self.encoder.start())

    def __call__(self, agent, *turns, state=None, may_act=True):
        """The plan for the last turn."""
        rules, state, history = Rules(agent), agent.state | (state or {}), ()
        for number, turn in enumerate(turns):
            if isinstance(turn, CharacterTurn):
                history += (turn,)
                continue
            self.llm = FakeChat()
            text, self.llm.answer = (turn, "no reader") if isinstance(turn, str) else turn
            context = Context(rules, history, state, Trigger(CallerTurn(text), may_act))
            decider = Decider(self.llm, self.encoder)
            made = self.run(decider.plan(context, rules.moves(state), Script("en"), Ticket("a")))
            sent = (
                ActionCall(a, id=a.undoes or f"{number}.{n}") for n, a in enumerate(made.actions)
            )
            answer = CharacterTurn("Well?", {}, made.unfinished, made.refused)
            history += (CallerTurn(text), *sent, answer)
        return made


@pytest.fixture(scope="module")
def plan():
    with asyncio.Runner() as runner:
        yield (trial := Trial(runner))
        runner.run(trial.encoder.close())


def said(made):
    return " ".join(line.text for line in made.lines)


def sell(*items):
    return tuple(Action("sell", {"item": item}) for item in items)


def selling(item):
    return "sell", {"item": item}


@pytest.mark.parametrize(
    ("agent", "text", "actions"),
    [
        (TAVERN, "Two ales and some bread.", sell("ale", "ale", "bread")),
        (TAVERN, "Could I have a mead, please?", sell("mead")),
        (TAVERN, "Open the door and bring me a mead.", (Action("open_door", {}), *sell("mead"))),
        (SHOP, "I'd like the creme brulee", sell("crème brûlée")),
        (SHOP, "Give me the iron sord.", sell("iron sword")),
        (SMITHY, "A red potion.", (Action("sell", {"item": "red potion", "count": 1}),)),
        (
            SMITHY,
            "Two red potions and a blue potion.",
            tuple(
                Action("sell", {"item": f"{colour} potion", "count": count})
                for colour, count in (("red", 2), ("blue", 1))
            ),
        ),
    ],
)
def test_a_plain_request_takes_none_of_the_models_time(plan, agent, text, actions):
    made = plan(agent, text)
    assert made.actions == actions and made.steps["fast_path"] and not plan.llm.schemas


@pytest.mark.parametrize(
    ("kind", "verdict", "actions"),
    [
        ("request", "yes", sell("stew", "bread")),
        ("request", "no", ()),
        ("refusal", "yes", ()),
    ],
)
@pytest.mark.parametrize("opening", ["Ladle me", "Hook me up with"])
def test_an_order_that_is_plain_but_for_its_opening_needs_no_calls(
    plan, opening, kind, verdict, actions
):
    made = plan(TAVERN, (f"{opening} a stew and some bread.", {"kind": kind, "serve": verdict}))
    assert made.actions == actions
    assert any("calls" in each["properties"] for each in plan.llm.schemas) == (verdict == "no")


def test_an_opening_is_not_enough_where_two_actions_take_the_value(plan):
    taking = needing(item={"enum": ["sword"]})
    agent = agent_with(sell=taking, sharpen=taking)
    made = plan(agent, says("Hone me a sword", ("sharpen", {"item": "sword"})))
    assert made.actions == (Action("sharpen", {"item": "sword"}),)
    assert not any("serve" in each["properties"] for each in plan.llm.schemas)


def test_an_opening_does_not_swallow_another_request(plan):
    text, answer = says("Open up and bring a stew", ("open_door", {}), selling("stew"))
    made = plan(TAVERN, (text, answer | {"serve": "yes"}))
    assert any("calls" in each["properties"] for each in plan.llm.schemas) and not made.is_plain


def test_an_opening_that_was_judged_during_speech_is_not_judged_again_in_that_call(plan):
    llm, rules = FakeChat(), Rules(TAVERN)
    llm.answer, moves = {"kind": "request", "serve": "yes"}, rules.moves(TAVERN.state)
    decider = Decider(llm, plan.encoder)
    begun, whole = (
        Context(rules, (), TAVERN.state, Trigger(CallerTurn(text), True))
        for text in ("ladle me a stew and", "Ladle me a stew and some bread.")
    )
    plan.run(decider.prepare_order(begun, order_in(begun, moves), Ticket("a")))
    for call, questions in (("a", 2), ("b", 4)):
        made = plan.run(decider.plan(whole, moves, Script("en"), Ticket(call)))
        assert made.actions == sell("stew", "bread") and len(llm.schemas) == questions


@pytest.mark.parametrize(
    "text",
    [
        "How much is the mead?",
        "And the mead?",
        "Is the door open?",
        "Don't open the door.",
        "An ale, please. No, don't.",
        "Open the door, uh, never mind.",
        "Open the door at six tomorrow morning.",
        "No, the mead.",
        "I have an ale.",
        "I had an ale yesterday.",
        "My name is Ada.",
        "",
        "?!",
    ],
)
def test_words_that_are_left_over_go_to_the_reader(plan, text):
    made = plan(TAVERN, says(text, kind="remark"))
    assert not (made.actions or made.unfinished or made.steps["fast_path"])


@pytest.mark.parametrize("kind", ["question", "refusal", "retracted", "later", "conditional"])
def test_only_some_kinds_of_turn_act_whatever_the_reader_would_write(plan, kind):
    assert not plan(TAVERN, says("That ale, then", selling("ale"), kind=kind)).actions


@pytest.mark.parametrize(
    ("agent", "turn"),
    [
        (TAVERN, says("Paint the door", ("paint_door", {}))),
        (TAVERN, says("Sing me a song about ale.", selling("ale"))),
        (HOME, says("Lock the front door.", ("unlock_door", {}))),
    ],
)
def test_a_wish_that_no_action_grants_is_not_sent_and_the_speaker_is_told(plan, agent, turn):
    made = plan(agent, turn)
    assert not made.actions and "no action" in said(made)


def test_a_value_that_the_words_rule_out_is_not_put_in_place_of_the_readers(plan):
    call = ("switch_light", {"room": "bedroom", "power": "on"})
    turn = says("Never turn off the bedroom light", call, order="Leave the bedroom light on.")
    assert not plan(HOME, turn).actions


def test_each_action_of_a_list_is_judged_by_its_own_part(plan):
    turn = says(
        "A pint of ale for my friend, and get that door open", selling("ale"), ("open_door", {})
    )
    assert plan(TAVERN, turn).actions == (*sell("ale"), Action("open_door", {}))


def test_a_long_conversation_is_cut_until_the_readers_prompt_fits(plan, monkeypatch):
    generate = FakeChat.generate

    def limited(self, messages, *more, **how):
        if len(messages[-1].content) > 600:
            raise PromptTooLong(2, 1)
        return generate(self, messages, *more, **how)

    monkeypatch.setattr(FakeChat, "generate", limited)
    talk = [says(f"It rains. {'So it does. ' * 15}", kind="remark")] * 5
    assert plan(TAVERN, *talk, says("Fetch me an ale", selling("ale"))).actions == sell("ale")


def test_a_question_sets_off_a_lookup(plan):
    agent = agent_with(weather=needing(city={"type": "string"}) | {"lookup": True})
    turn = says("Is it wet in New York?", ("weather", {"city": "New York"}), kind="question")
    assert plan(agent, turn).actions == (Action("weather", {"city": "New York"}),)


@pytest.mark.parametrize(
    ("agent", "turn", "line"),
    [
        (TAVERN, "I'll have the wine.", "Sorry, no wine"),
        (TAVERN, "Shut the door.", "shut already"),
        (TAVERN, says("I'd like a roast goose.", selling("roast goose")), 'no "roast goose"'),
        (SHOP, says("Give me the silver sword.", selling("silver sword")), 'no "silver sword"'),
        (TAVERN, "Eleven ale.", "Ask how many"),
        (SMITHY, "Ten red potions.", "You can't pay for 10 of those."),
        (SMITHY, "Five blue potions, please.", "I don't have 5 of those."),
    ],
)
def test_what_cannot_be_had_is_refused_and_nothing_takes_its_place(plan, agent, turn, line):
    made = plan(agent, turn)
    assert not made.actions and line in said(made)


@pytest.mark.parametrize(
    ("before", "order", "written", "sold"),
    [
        (["Would you like some stew?"], "I'll have the stew.", "stew", ["stew"]),
        (["Would you like some stew?"], "I'll have the stew.", "ale", ["stew"]),
        (["Would you like some stew?"], "I'll have it.", "ale", ["stew"]),
        (["The stew is hot.", "So it is."], "I'll have the stew.", "stew", ["stew"]),
        (["The stew is four gold."], "Bring me some cheaper food.", "stew", []),
        (["What a night."], "I'll have an ale.", "ale", []),
    ],
)
def test_a_value_that_is_not_named_must_have_been_spoken_of(plan, before, order, written, sold):
    talk = [turn for line in before for turn in (says("Hm.", kind="remark"), CharacterTurn(line))]
    made = plan(
        TAVERN, *talk, says("Oh, go on, then, since I am here.", selling(written), order=order)
    )
    assert made.actions == sell(*sold)


def test_the_reader_must_answer_for_an_optional_value_that_is_named(plan):
    properties = {"milk": {"enum": ["soy milk"]}, "sugar": {"enum": ["some sugar"]}}
    agent = agent_with(brew={"parameters": {"properties": properties}})
    assert plan(agent, says("Fix one, soy milk", ("brew", {"milk": "soy milk"}))).actions
    call = plan.llm.schemas[-1]["properties"]["calls"]["items"]["anyOf"][0]
    assert call["required"] == ["do", "milk"]


@pytest.mark.parametrize(("verdict", "acts"), [("same", True), ("opposite", False)])
def test_a_made_up_name_is_read_again_if_the_nearest_action_grants_it(plan, verdict, acts):
    def writes(heard):
        is_forced = "maxLength': 64" not in str(plan.llm.schemas[-1])
        return {"calls": [{"do": "open_door" if is_forced else "none"}], "is": verdict}

    assert bool(plan(TAVERN, ("Swing the door open", writes)).actions) == acts


def test_a_surplus_call_is_dropped(plan):
    calls = selling("ale"), selling("ale"), selling(None)
    turn = says("An ale. Here are your three coins.", *calls, order="I'll buy an ale.")
    made = plan(TAVERN, turn)
    assert made.actions == sell("ale") and not made.lines


@pytest.mark.parametrize(
    ("schema", "text", "written", "value"),
    [
        ({"type": "integer", "description": "In seconds"}, "An hour and a half", 90, 5400),
        ({"type": "integer"}, "Up by ten", 50, 50),
        ({"type": "integer"}, "Up by ten", 77, None),
        ({"enum": ["Thorgrim", "Ysmerelle"]}, "Heal is Merrill", "Merrill", "Ysmerelle"),
        ({"type": "string", "format": "time"}, "Half past seven tonight", "19:00", "19:30:00"),
        ({"type": "string"}, "Under Okoro, please", "Okoro", "Okoro"),
        ({"type": "string"}, "For four of us", "John Doe", None),
        ({"type": "string"}, "For four of us", "You", None),
        (
            {"type": "string"},
            "Say the tide is out",
            "The tide is out. Bring rope.",
            "The tide is out.",
        ),
    ],
)
def test_a_value_needs_evidence_or_it_is_asked_for(plan, schema, text, written, value):
    agent = agent_with({"level": 40}, apply=needing(level=schema))
    made = plan(agent, CharacterTurn("Can I help you?"), says(text, ("apply", {"level": written})))
    assert [action.args["level"] for action in made.actions] == [value] * (value is not None)
    assert bool(made.unfinished) == (value is None)


def test_a_date_time_has_its_true_offset():
    schema = needing(at={"type": "string", "format": "date-time"})["parameters"]
    seven = datetime.combine(date.today(), time(7))
    (slot,) = slots_of(schema)
    assert slot.written(seven) == seven.astimezone().isoformat()


def test_a_request_is_filled_in_any_order_and_outlasts_a_question(plan):
    tomorrow = str(date.today() + timedelta(1))

    def booking(text, kind="remark", **values):
        unsaid = dict.fromkeys(["date", "time", "party_size", "name"])
        return says(text, ("book_table", unsaid | values), kind=kind)

    turns = [
        booking("I'd like to book a table.", "request"),
        booking("Four of us.", party_size=4),
        booking("Tomorrow.", "later", date=tomorrow),
        says("Do you have parking?", kind="question"),
        booking("At 7 pm.", time="19:00"),
    ]
    assert not plan(BOOKING, *turns).actions
    args = {"date": tomorrow, "time": "19:00", "party_size": 4, "name": "Garcia"}
    last = booking("Garcia.", name="Garcia")
    assert plan(BOOKING, *turns, last).actions == (Action("book_table", args),)
    assert not plan(BOOKING, *turns, says("Forget it.", kind="undo"), last).actions


@pytest.mark.parametrize(
    ("turns", "changes"),
    [
        (["An ale.", says("No, the mead.", selling("mead"), kind="correction")], ["mead for 0.0"]),
        (
            ["An ale and a stew.", says("Mead, not the ale.", selling("mead"), kind="correction")],
            ["mead for 0.0"],
        ),
        (
            ["Two ales.", says("No, mead.", selling("mead"), kind="correction")],
            ["mead for 0.0", "mead for 0.1"],
        ),
        (["An ale.", says("Make that three.", selling("ale"), kind="correction")], ["ale", "ale"]),
        (["Two ales.", says("No, one ale.", selling("ale"), kind="correction")], ["undo 0.1"]),
        (["An ale.", says("Another one.", selling("ale"))], ["ale"]),
        (["An ale.", says("Cancel that.", kind="undo")], ["undo 0.0"]),
        (["An ale.", "A stew.", says("Cancel the ale.", kind="undo")], ["undo 0.0"]),
        (["An ale.", *[says("Cancel that.", kind="undo")] * 2], []),
        (["An ale.", "The wine.", says("Never mind.", kind="undo")], []),
        (
            ["An ale.", "The wine.", says("Mead, then.", selling("mead"), kind="correction")],
            ["mead"],
        ),
    ],
)
def test_corrections_and_taking_back_find_their_action(plan, turns, changes):
    def shown(action):
        amends = f" for {action.amends}" if action.amends else ""
        return f"undo {action.undoes}" if action.undoes else action.args["item"] + amends

    assert list(map(shown, plan(TAVERN, *turns).actions)) == changes


def test_only_an_action_with_an_undo_line_is_taken_back(plan):
    made = plan(TAVERN, "Open the door.", says("Take that back.", kind="undo"))
    assert not made.actions and "cannot be taken back" in said(made)


def test_a_confirmation_needs_a_yes_on_the_next_turn(plan):
    request, call = "Cancel booking four eight two one.", ("cancel_booking", {"number": 4821})
    asked = plan(BOOKING, request)
    assert not asked.actions and said(asked) == "Shall I cancel booking 4821?"
    yes = says("Yes, please.", call)
    assert plan(BOOKING, request, yes).actions == (Action(*call),)
    for answer in (
        says("Okay, no, don't do it.", call, kind="refusal"),
        says("Hm, nice weather.", call, kind="remark"),
        says("Well, I wonder."),
        says("No, 4822.", ("cancel_booking", {"number": 4822}), kind="correction"),
    ):
        assert not plan(BOOKING, request, answer).actions
    assert not plan(BOOKING, request, says("Are you open?", kind="question"), yes).actions
    assert not plan(BOOKING, CharacterTurn("", unfinished=asked.unfinished), yes).actions


def test_a_caller_who_may_not_act_is_told_so(plan):
    made = plan(TAVERN, "Open the door.", may_act=False)
    assert not made.actions and "busy" in said(made)


def test_a_question_about_an_action_that_is_gone_is_forgotten(plan):
    asked = CharacterTurn("Which?", unfinished=Action("gone", {}))
    assert plan(TAVERN, asked, "An ale, please.").actions == sell("ale")


def test_with_room_for_one_action_the_rest_is_said_to_be_left(plan):
    made = plan(TAVERN.model_copy(update={"max_actions": 1}), "Open the door and bring me a mead.")
    assert made.actions == (Action("open_door", {}),) and "not done: sell" in said(made)


def test_a_large_agent_gets_a_short_prompt(plan):
    wares = needing(item={"enum": [f"ware {n}" for n in range(500)] + ["quartz flute"]})
    actions = {
        f"task_{n}": {"description": f"Do the chore that has the number {n}."} for n in range(63)
    }
    agent = agent_with(**actions, play=wares | {"description": "Play an instrument."})
    made = plan(agent, says("Play us the quartz flute, do", ("play", {"item": "quartz flute"})))
    assert made.actions == (Action("play", {"item": "quartz flute"}),)
    assert sum(len(message.content) for message in plan.llm.readings[-1]) < 1500


def test_a_required_argument_that_may_be_null_is_not_asked_for(plan):
    days = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    agent = agent_with(weather=needing(city={"enum": ["Paris"]}, days=days))
    [action] = plan(agent, says("Look at Paris", ("weather", {"city": "Paris"}))).actions
    assert action.args == {"city": "Paris", "days": None}


def test_whatever_the_reader_writes_no_forbidden_action_is_sent(plan):
    goods, acted = st.sampled_from([*shop.GOODS, "the moon"]), set()
    calls = st.one_of(
        st.tuples(
            st.just("sell"), st.fixed_dictionaries({"item": goods, "count": st.integers(0, 6)})
        ),
        st.tuples(st.just("buy"), st.fixed_dictionaries({"items": st.lists(goods, max_size=2)})),
        st.just(("open_shop", {})),
    )

    @settings(max_examples=200)
    @given(state=shop.states, text=shop.requests, call=calls)
    def check(state, text, call):
        for action in plan(SHOP, says(text, call), state=state).actions:
            assert shop.is_allowed(action.name, action.args, state)
            acted.add(action.name)

    check()
    assert acted == SHOP.actions.keys()


def test_an_order_that_is_called_off_at_once_does_not_take_back_the_one_before(plan):
    def writes(heard):
        return {"kind": "undo" if "scratch" in heard else "request"}

    assert not plan(TAVERN, "A stew.", ("An ale. No, scratch that.", writes)).actions


def test_a_brief_turn_that_is_like_another_action_does_not_repeat_the_last(plan):
    wares = needing(item={"enum": ["lamp", "rope"]})
    agent = agent_with(
        sell={"examples": ["I'll take the rope."]} | wares,
        polish={"examples": ["Polish the lamp."]} | wares,
        burn={"examples": ["Set fire to the rope."]} | wares,
    )
    text, lamp = "Fine, I'll take it.", {"item": "lamp"}
    first, again = says(text, ("burn", lamp))[1], says(text, ("polish", lamp), ("sell", lamp))[1]
    answers = iter([first, first, first, again])  # its kind, its order, and its calls
    made = plan(agent, "Polish the lamp.", (text, lambda _: next(answers)))
    assert made.actions == sell("lamp")


def test_words_that_name_no_value_go_to_the_like_action_that_needs_none(plan):
    go = {"examples": ["Go to the yard."]} | needing(place={"enum": ["yard", "barn"]})
    agent, text = agent_with(go=go, follow={"examples": ["Come with me."]}), "Come along with us."
    first, again = says(text, ("go", {"place": "barn"}))[1], says(text, ("follow", {}))[1]
    answers = iter([first, first, again])
    made = plan(agent, CharacterTurn("It is in the barn."), (text, lambda _: next(answers)))
    assert made.actions == (Action("follow", {}),)


def test_a_message_keeps_only_the_sentences_that_were_said(plan):
    agent = agent_with(send_message=needing(text={"type": "string"}))
    written = {"text": "The cart is late. Bring rope. Let me know more."}
    turn = says("Let Ann know the cart is late. Bring rope.", ("send_message", written))
    assert plan(agent, turn).actions[0].args == {"text": "The cart is late. Bring rope."}


def test_a_word_before_taking_back_is_no_order_of_its_own(plan):
    def writes(heard):
        return {"kind": "undo" if "cancel" in heard else "request", "calls": [{"do": "none"}]}

    [action] = plan(TAVERN, "An ale.", ("Actually, cancel that.", writes)).actions
    assert action.undoes


def test_naming_another_thing_takes_nothing_back(plan):
    turn = says("Forget the weather, hand me a mead", selling("mead"), kind="undo")
    assert plan(TAVERN, "An ale.", turn).actions == sell("mead")


@pytest.mark.parametrize(
    ("text", "written", "items"),
    [
        ("Three ales.", "ale", ["ale"] * 3),
        ("Another bread.", "bread", ["bread"]),
        ("I could do with stew and maybe bread", "stew_and_bread", ["stew", "bread"]),
    ],
)
def test_values_alone_are_an_order_after_talk(plan, text, written, items):
    talk = says("Lovely evening.", kind="remark")
    assert plan(TAVERN, talk, says(text, selling(written))).actions == sell(*items)


@pytest.mark.parametrize("consent", ["yes", "no", "other"])
def test_only_consent_confirms_whatever_else_the_reader_writes(plan, consent):
    agent = agent_with(fire={"examples": ["Fire."], "confirm": "Really?"})
    text, written = says("Not at this range.", ("fire", {}))
    made = plan(agent, "Fire.", (text, written | {"consent": consent}))
    assert bool(made.actions) == (consent == "yes")
