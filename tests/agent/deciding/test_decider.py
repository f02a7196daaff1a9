"""From a turn's label to its plan."""

from dataclasses import replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.characters.rules.moves import Action
from agent.conversation.history import CharacterTurn
from agent.deciding.labels import label_text
from agent.deciding.plan import Call, Kind, Label
from agent.deciding.slots import slots_of
from agent.engines.base import CutOff
from tests.agent.deciding.trial import (
    BOOKING,
    SHOP,
    SMITHY,
    TAVERN,
    Conversation,
    ScriptedReader,
    agent_with,
    needing,
    plan,
    said,
    sell,
)
from tests.support import shop
from tests.support.fakes import FakeChat

ALE, STEW, MEAD = (f'sell(item="{item}")' for item in ("ale", "stew", "mead"))
AN_ALE, TWO_ALES = "An ale, please.", "Two ales, please."
CANCEL = ("Cancel that.", "cancel")


def test_a_turn_takes_one_request_and_its_calls_and_counts_stand():
    llm, label = ScriptedReader(), f'now sell(item="bread") x3; {MEAD}'
    made = plan(TAVERN, ("Three slices of bread and a mead thanks", label), llm=llm)
    assert made.actions == sell("bread", "bread", "bread", "mead") and len(llm.texts) == 1


@pytest.mark.parametrize(
    ("agent", "text", "label", "actions"),
    [
        (TAVERN, "Can I wash your dishes?", "now pay_for_chores()", [("pay_for_chores", {})]),
        (agent_with(move_unit={}), "Move it north", "now move_unit()", [("move_unit", {})]),
        (
            agent_with(off=needing(light={"enum": ["study", "hall"]})),
            "Turn off every light except the study.",
            'now off(light="hall")',
            [("off", {"light": "hall"})],
        ),
        (
            agent_with(wake=needing(time={"type": "string", "description": "HH:MM"})),
            "Wake me at 6:30, my train is at 8:15.",
            'now wake(time="6~0.3:30")',
            [("wake", {"time": "06:30"})],
        ),
        (
            agent_with(timer=needing(seconds={"type": "integer"})),
            "A timer for ten minutes, no, five minutes.",
            "now timer(seconds=300~0.3)",
            [("timer", {"seconds": 300})],
        ),
    ],
)
def test_nothing_overrules_the_reader(agent, text, label, actions):
    assert plan(agent, (text, label)).actions == tuple(Action(*each) for each in actions)


@pytest.mark.parametrize("word", ["question", "not", "if"])
def test_only_some_kinds_of_turn_act_whatever_call_follows(word):
    assert not plan(TAVERN, ("That ale, then", f"{word} {ALE}")).actions


@pytest.mark.parametrize(("label", "is_told"), [("not open_door()", True), ("not", False)])
def test_a_no_that_is_about_no_action_is_answered_as_talk(label, is_told):
    assert said(plan(TAVERN, ("No, never.", label))) == "As you wish." * is_told


def test_a_wish_that_no_action_grants_is_not_sent_and_the_caller_is_told():
    made = plan(TAVERN, ("Paint the door", "now paint_door~0.1()"))
    assert not made.actions and said(made) == "That I can't do for you, I'm afraid."
    made = plan(TAVERN, ("Paint the door, and pour an ale", f"now paint_door(); {ALE}"))
    assert made.actions == sell("ale") and "cannot do this now: paint door" in said(made)


def test_a_value_that_a_lookup_may_give_is_not_asked_for():
    agent = agent_with(find={"lookup": True}, delete=needing(id={"type": "string"}))
    made = plan(
        agent.model_copy(update={"max_actions": 2}), ("Drop me.", "now find(); delete(id=?)")
    )
    assert made.actions == (Action("find", {}),) and not made.lines


def test_a_question_sets_off_a_lookup():
    agent = agent_with(weather=needing(city={"type": "string"}) | {"lookup": True})
    turn = ("Is it wet in New York?", 'question weather(city="New York")')
    assert plan(agent, turn).actions == (Action("weather", {"city": "New York"}),)


@pytest.mark.parametrize(
    ("label", "outcome"),
    [
        (f"now~0.7 {ALE}", "acts"),
        (f"now~0.4 {ALE}", "asks"),
        ('now~0.7 sell~0.7(item="ale")', "asks"),
        (f"now~0.2 {ALE}", "talks"),
    ],
)
def test_confidence_says_whether_it_acts_asks_or_talks(label, outcome):
    made = plan(TAVERN, ("That ale looks good.", label))
    assert bool(made.actions) == (outcome == "acts")
    assert ("Ask whether" in said(made)) == (outcome == "asks")
    assert (made.label == "chat") == (outcome == "talks")


@pytest.mark.parametrize(
    ("before", "unsure", "yes", "changes"),
    [
        ([], f'now {ALE} x2; sell~0.4(item="stew")', f"now {ALE} x2; {STEW}", "ale ale stew"),
        ([AN_ALE], f"instead~0.4 {ALE} x2", f"now {ALE} x2", "ale"),
        ([AN_ALE], f"instead~0.4 {MEAD}", f"now {MEAD}", "mead for 0.0"),
        ([AN_ALE], f"cancel~0.4 {ALE}", f"now {ALE}", "undo 0.0"),
        ([AN_ALE], f"not {ALE}", f"cancel {ALE}", "undo 0.0"),
    ],
)
def test_a_yes_sends_all_that_was_asked_about_and_a_no_nothing(before, unsure, yes, changes):
    turns = [*before, ("Well, two, or whatever you think.", unsure)]
    assert not plan(TAVERN, *turns).actions
    for label in ("yes", yes):
        assert " ".join(map(shown, plan(TAVERN, *turns, ("Yes.", label)).actions)) == changes
    assert not plan(TAVERN, *turns, ("Maybe.", "yes~0.4")).actions
    assert not plan(TAVERN, *turns, ("No.", f"not {ALE}")).actions


@pytest.mark.parametrize(("text", "sold"), [("Ale, landlady!", ["ale"]), ("Ale! Stew!", [])])
def test_a_call_that_is_all_doubt_is_dropped_unless_the_caller_named_its_value(text, sold):
    made = plan(TAVERN, (text, f'now {ALE}; sell~0.1(item="stew")'))
    assert made.actions == sell(*sold) and ("Ask whether" in said(made)) == (not sold)


def test_a_question_about_taking_back_is_a_written_line():
    assert said(plan(TAVERN, TWO_ALES, ("Forget it.", f"not {ALE}"))) == "Shall I cancel the ale?"


def test_an_engine_without_probabilities_is_sure_but_may_not_invent_a_text():
    llm, agent = FakeChat(), agent_with(book=needing(name={"type": "string"}))
    llm.answer = {"label": "now book(name='Great Britain')"}
    assert plan(agent, "For Great Britain.", llm=llm).actions
    assert plan(agent, "For the UK.", llm=llm).unfinished == Action("book", {})
    assert plan(agent, "For the UK.", "The UK!", llm=llm).actions


@pytest.mark.parametrize(
    ("agent", "turn", "line"),
    [
        (TAVERN, "I'll have the wine.", "Sorry, no wine"),
        (TAVERN, "Shut the door.", "shut already"),
        (TAVERN, ("I'd like a roast goose.", 'now sell(item="roast goose")'), 'no "roast goose"'),
        (SHOP, ("Give me the silver sword.", 'now sell(item="silver sword")'), 'no "silver sword"'),
        (TAVERN, ("Bring me a drink.", 'now sell(item="drink")'), "Ask which"),
        (TAVERN, ("Bring me something.", 'now sell(item="ale~0.3")'), "ale, mead, stew or bread"),
        (SHOP, ("The iron one.", 'now sell(item="iron")'), "iron sword or iron shield"),
        (TAVERN, "I'll have eleven ale.", "Ask how many"),
        (SMITHY, "I'll take ten red potions.", "You can't pay for 10 of those."),
        (SMITHY, "I'll take five blue potions.", "I don't have 5 of those."),
        (TAVERN, ("Write all this down.", CutOff()), "too long"),
    ],
)
def test_what_cannot_be_had_is_refused_and_nothing_takes_its_place(agent, turn, line):
    made = plan(agent, turn)
    assert not made.actions and line in said(made)


@pytest.mark.parametrize(
    ("before", "text", "written", "sold"),
    [
        ("What a night.", "The stew, I suppose.", "stew~0.2", ["stew"]),
        ("What a night.", "The stew, I suppose.", "ale~0.6", []),
        ("What a night.", "A beer.", "ale~0.95", ["ale"]),
        ("Would you like some stew?", "Go on, then.", "stew~0.6", ["stew"]),
        ("Would you like some stew?", "Something cheaper.", "stew~0.3", []),
    ],
)
def test_a_value_that_nobody_named_and_the_model_doubts_is_dropped(before, text, written, sold):
    made = plan(TAVERN, CharacterTurn(before), (text, f'now sell(item="{written}")'))
    assert made.actions == sell(*sold) and bool(made.unfinished) != bool(sold)


@pytest.mark.parametrize(
    ("schema", "text", "written", "value"),
    [
        ({"type": "integer", "description": "In seconds"}, "An hour and a half", "5400~0.3", 5400),
        ({"type": "integer", "description": "In seconds"}, "An hour and a half", "90~0.3", None),
        ({"type": "integer"}, "Up by ten", "50~0.3", 50),
        ({"type": "integer"}, "Up by ten", "77~0.3", None),
        ({"type": "integer"}, "Up by ten", '"ten"', None),
        ({"enum": ["Thorgrim", "Ysmerelle"]}, "Heal is Merrill", '"Merrill~0.3"', "Ysmerelle"),
        ({"enum": ["1", "2"]}, "Two seats", "2~0.3", "2"),
        ({"type": "string", "format": "time"}, "Half past seven", '"19~0.3:30"', "19:30:00"),
        ({"type": "string", "format": "time"}, "Some time", '"19~0.3:30"', None),
        ({"type": "string", "format": "date"}, "Some day", '"soon"', None),
        ({"type": "string"}, "Under Okoro, please", '"Okoro~0.3"', "Okoro"),
        ({"type": "string"}, "For four of us", '"John~0.3 Doe"', None),
        ({"type": "string"}, "word " * 300, f'"{"word " * 299}word"', "word " * 299 + "word"),
    ],
)
def test_a_doubted_value_needs_evidence_or_it_is_asked_for(schema, text, written, value):
    made = plan(
        agent_with({"level": 40}, apply=needing(level=schema)),
        (text, f"now apply(level={written})"),
    )
    assert [action.args["level"] for action in made.actions] == [value] * (value is not None)
    assert bool(made.unfinished) == (value is None)


@pytest.mark.parametrize(
    ("text", "count", "sold"),
    [
        ("Two pints of ale", "x2~0.6", 2),
        ("Three gold for an ale", "x3~0.4", 0),
        ("A couple of ales", "x2", 2),
        ("Two ales", f"x2; {ALE}", 2),
        ("Ale!", "x3~0.2", 1),
    ],
)
def test_a_count_that_nobody_said_and_the_model_doubts_is_dropped(text, count, sold):
    assert plan(TAVERN, (text, f"now {ALE} {count}")).actions == sell("ale") * sold


def test_a_likely_count_that_nobody_said_is_asked_about():
    turn = ("Ale for the table.", f"now {ALE} x3~0.6")
    assert "sell item ale, 3 times" in said(plan(TAVERN, turn))
    assert plan(TAVERN, turn, ("Yes.", "yes")).actions == sell("ale") * 3


def test_a_date_time_has_its_true_offset():
    schema = needing(at={"type": "string", "format": "date-time"})["parameters"]
    seven = datetime.combine(date.today(), time(7))
    (slot,) = slots_of(schema)
    assert slot.written(seven) == seven.astimezone().isoformat()


@pytest.mark.parametrize(
    ("zone", "offset"), [("Pacific/Kiritimati", "+14:00"), ("Etc/GMT+12", "-12:00")]
)
async def test_tomorrow_is_the_callers(zone, offset):
    talk = Conversation(agent_with(wake=needing(at={"type": "string", "format": "date-time"})))
    made_for = talk.context
    talk.context = lambda *given: replace(made_for(*given), zone=ZoneInfo(zone))
    day = datetime.now(ZoneInfo(zone)).date() + timedelta(1)
    made = await talk.take("Tomorrow at seven.", f'now wake(at="{day}~0.3 07:00")')
    assert made.actions[0].args == {"at": f"{day}T07:00:00{offset}"}
    assert f"(Named: {day:%A %F})" in talk.llm.texts[-1]


def test_a_request_is_filled_in_any_order_and_outlasts_a_question():
    tomorrow = str(date.today() + timedelta(1))
    turns = [
        ("I'd like to book a table.", "now book_table(date=?)"),
        ("Four of us.", "now book_table(party_size=4)"),
        ("Tomorrow.", f'now book_table(date="{tomorrow}", party_size=?)'),
        ("Do you have parking?", "question"),
        ("At 7 pm.", 'now book_table(time="19:00")'),
    ]
    assert not plan(BOOKING, *turns).actions
    args = {"date": tomorrow, "time": "19:00", "party_size": 4, "name": "Garcia"}
    last = ("Garcia.", 'now book_table(name="Garcia")')
    assert plan(BOOKING, *turns, last).actions == (Action("book_table", args),)
    assert not plan(BOOKING, *turns, CANCEL, last).actions


def test_an_answer_does_not_send_again_what_was_done_beside_the_question():
    first = ("Stew and a drink.", f"now {STEW}; sell(item=?)")
    for label in (f"now {STEW}; {ALE}", f"now {ALE}; {STEW}"):
        assert plan(TAVERN, first, ("Ale.", label)).actions == sell("ale")
    assert plan(TAVERN, first, ("More stew.", f"now {STEW}")).actions == sell("stew")
    agent = agent_with(wave={}, fire={"confirm": "Really?"}).model_copy(update={"max_actions": 2})
    turns = ("Shoot, and wave at them.", "now fire(); wave()"), ("Yes.", "yes")
    assert plan(agent, *turns).actions == (Action("fire", {}),)


def shown(action):
    amends = f" for {action.amends}" if action.amends else ""
    return f"undo {action.undoes}" if action.undoes else action.args["item"] + amends


@pytest.mark.parametrize(
    ("turns", "changes"),
    [
        ([AN_ALE, ("No, the mead.", f"instead {MEAD}")], ["mead for 0.0"]),
        (
            ["An ale and a stew, please.", ("Mead, not the ale.", f"instead {MEAD} of {ALE}")],
            ["mead for 0.0"],
        ),
        ([TWO_ALES, ("No, mead.", f"instead {MEAD} x1")], ["mead for 0.0", "mead for 0.1"]),
        ([AN_ALE, ("Make that three.", f"instead {ALE} x3 of {ALE}")], ["ale", "ale"]),
        ([TWO_ALES, ("No, one ale.", f"instead {ALE} x1")], ["undo 0.1"]),
        ([AN_ALE, ("Another one.", f"now {ALE}")], ["ale"]),
        ([AN_ALE, CANCEL], ["undo 0.0"]),
        ([AN_ALE, "A stew, please.", ("Cancel the ale.", f"cancel {ALE}")], ["undo 0.0"]),
        ([AN_ALE, TWO_ALES, ("Cancel the ales.", f"cancel {ALE}")], ["undo 1.0", "undo 1.1"]),
        ([TWO_ALES, ("Cancel one.", f"cancel {ALE} x1")], ["undo 0.1"]),
        ([AN_ALE, ("Cancel the mead.", f"cancel {MEAD}")], []),
        ([AN_ALE, CANCEL, CANCEL], []),
        ([AN_ALE, ("Hm.", "cancel~0.4")], []),
        ([AN_ALE, ("Hm.", "cancel~0.4"), ("Yes.", "yes")], ["undo 0.0"]),
        ([AN_ALE, "The wine, please.", CANCEL], []),
        ([AN_ALE, "The wine, please.", ("Mead, then.", f"instead {MEAD}")], ["mead"]),
        (["A stew, please.", ("An ale. No, scratch that.", f"not {ALE}")], []),
    ],
)
def test_corrections_and_taking_back_find_their_action(turns, changes):
    assert list(map(shown, plan(TAVERN, *turns).actions)) == changes


def test_only_an_action_with_an_undo_line_is_taken_back():
    made = plan(TAVERN, "Open the door.", CANCEL)
    assert not made.actions and "can't take that back" in said(made)


def test_a_confirmation_needs_a_sure_yes_on_the_next_turn():
    request, call = "Cancel booking four eight two one.", "cancel_booking(number=4821)"
    asked, yes = plan(BOOKING, request), ("Yes, please.", f"now {call}")
    assert not asked.actions and said(asked) == "Shall I cancel booking 4821?"
    assert plan(BOOKING, request, yes).actions == (Action("cancel_booking", {"number": 4821}),)
    for answer in (
        ("Okay, no, don't do it.", f"not {call}"),
        ("Hm, I suppose.", f"now~0.5 {call}"),
        ("Hm, I suppose.", "yes~0.5"),
        ("Well, I wonder.", "chat"),
        ("No, 4822.", "instead cancel_booking(number=4822)"),
    ):
        assert not plan(BOOKING, request, answer).actions
    assert not plan(BOOKING, request, ("Are you open?", "question"), yes).actions
    assert not plan(BOOKING, CharacterTurn("", unfinished=asked.unfinished), yes).actions


def test_a_caller_who_may_not_act_is_told_so():
    made = plan(TAVERN, "Open the door.", may_act=False)
    assert not made.actions and "busy" in said(made)


def test_a_question_about_an_action_that_is_gone_is_forgotten():
    asked = CharacterTurn("Which?", unfinished=Action("gone", {}))
    assert plan(TAVERN, asked, AN_ALE).actions == sell("ale")


def test_with_room_for_one_action_the_rest_is_said_to_be_left():
    made = plan(TAVERN.model_copy(update={"max_actions": 1}), "Open the door and bring me a mead.")
    assert made.actions == (Action("open_door", {}),) and "not done: sell" in said(made)


def test_a_required_argument_that_may_be_null_is_not_asked_for():
    days = {"anyOf": [{"type": "integer"}, {"type": "null"}]}
    agent = agent_with(weather=needing(city={"enum": ["Paris"]}, days=days))
    [action] = plan(agent, ("Look at Paris", 'now weather(city="Paris")')).actions
    assert action.args == {"city": "Paris", "days": None}


def test_whatever_the_reader_writes_no_forbidden_action_is_sent():
    goods, acted = st.sampled_from([*shop.GOODS, "the moon"]), set()
    odd = st.none() | st.booleans() | st.floats(-9, 9) | st.lists(goods, max_size=3)
    values = {
        "sell": st.fixed_dictionaries({"item": goods | odd, "count": st.integers(0, 6) | odd}),
        "buy": st.fixed_dictionaries({"items": st.lists(goods, max_size=2) | goods | odd}),
        "open_shop": st.just({}),
    }
    calls = st.one_of(*(st.builds(Call, st.just(name), each) for name, each in values.items()))

    @settings(max_examples=300)
    @given(state=shop.states, text=shop.requests, call=calls)
    def check(state, text, call):
        label = label_text(Label(Kind.REQUEST, (call,)))
        for action in plan(SHOP, (text, label), state=state).actions:
            assert shop.is_allowed(action.name, action.args, state)
            acted.add(action.name)

    check()
    assert acted == SHOP.actions.keys()
