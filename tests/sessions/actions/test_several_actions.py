"""Several actions in a reply, rules and confirmations: a whole session on the virtual clock."""

import asyncio

from tests.support.line import PLAIN, dial
from tests.support.virtual_time import on_virtual_clock

SELL = {
    "parameters": {
        "properties": {"item": {"enum_from": "$.stock[?@.price <= $.gold].name"}},
        "required": ["item"],
    },
    "say": "One {item}.",
    "unavailable": "No {item} for you.",
}
STATE = {"gold": 5, "stock": [{"name": "ale", "price": 3}, {"name": "stew", "price": 4}]}


def inn(max_actions=3, **sell):
    return PLAIN | {"state": STATE, "max_actions": max_actions, "actions": {"sell": SELL | sell}}


async def order(line, *items):
    calls = [{"do": "sell", "item": item} for item in items]
    line.stack.llm.answer = {"calls": calls, "reply": "Here is your ale."}
    counts = (f"{items.count(item)} {item}" for item in dict.fromkeys(items))
    await line.send("text", text=f"Make it {' and '.join(counts)}")
    return await line.wait("action")


def sold(line):
    return [args["item"] for args in line.values("action", "args")]


@on_virtual_clock
async def test_only_the_callers_yes_confirms_what_an_event_led_to_and_it_repeats_no_order():
    agent = inn()
    agent["actions"]["alarm"] = {"description": "When there is a fire.", "confirm": "Ring it?"}
    async with dial(agent, audio_out=None) as line:
        await line.ask("An ale, please.")
        line.stack.llm.answer = {"label": "now alarm()"}
        for count in (2, 3):
            await line.send("event", mode="react", text="Fire!")
            assert (await line.wait("reply.done", count))["text"] == "Ring it?"
        line.stack.llm.answer = {"label": "yes", "reply": "Done."}
        await line.ask("Yes.")
        assert line.values("action", "name") == ["sell", "alarm"]


@on_virtual_clock
async def test_nothing_more_is_sent_after_a_cancel_and_the_history_has_what_was():
    async with dial(inn()) as line:
        await order(line, "ale", "stew")
        await line.send("reply.cancel")
        line.stack.llm.answer = {"reply": "Well."}
        await asyncio.sleep(2)
        await line.ask("Hello")
        assert sold(line) == ["ale"] and "sell item stew" not in line.last_prompt()


@on_virtual_clock
async def test_an_action_that_the_game_fails_is_not_confirmed():
    async with dial(inn()) as line:
        first = await order(line, "ale", "stew")
        await line.send("action.result", id=first["id"], ok=False)
        assert (await line.wait("reply.done"))["text"] == "Sorry, that didn't work. One stew."


@on_virtual_clock
async def test_each_action_that_needs_a_result_waits_for_the_one_before():
    async with dial(inn(needs_result=True)) as line:
        await order(line, "ale", "stew")
        for count in (1, 2):
            await asyncio.sleep(3)
            assert len(sold(line)) == count
            await line.send("action.result", id=line.values("action", "id")[-1])
        await line.wait("reply.done", 3)
        assert line.values("reply.done", "text") == ["", "One ale.", "One stew."]


@on_virtual_clock
async def test_the_model_words_only_what_was_sent():
    async with dial(inn(say=None)) as line:
        first = await order(line, "ale", "stew")
        await line.send("action.result", id=first["id"], patch={"gold": 2})
        assert (await line.wait("reply.done"))["text"] == "No stew for you. Here is your ale."
        assert "done this: sell item ale." in line.last_prompt()


@on_virtual_clock
async def test_the_models_own_choice_meets_the_rules_and_the_confirmation():
    rules = [{"check": "args.item != 'stew'", "refuse": "The {item} is off."}]
    async with dial(inn(1, rules=rules, confirm="One {item}, are you sure?")) as line:
        said = []
        for item in ("stew", "ale", "ale"):
            line.stack.llm.answer = {"calls": [{"do": "sell", "item": item}]}
            said.append(((await line.ask(f"Yes, {item}"))["text"], sold(line)))
        assert said == [
            ("The stew is off.", []),
            ("One ale, are you sure?", []),
            ("One ale.", ["ale"]),
        ]


@on_virtual_clock
async def test_a_correction_names_what_it_amends_and_an_undo_what_it_takes_back():
    async with dial(inn(undo="No {item}, then."), state=STATE | {"gold": 9}) as line:
        first = await order(line, "ale")
        await line.wait("reply.done")
        line.stack.llm.answer = {"kind": "correction", "calls": [{"do": "sell", "item": "stew"}]}
        await line.ask("No, the stew.")
        second = line.seen("action")[1]
        assert (second["amends"], second["amended_args"]) == (first["id"], {"item": "ale"})
        line.stack.llm.answer = {"kind": "undo"}
        said = [(await line.ask("Cancel that."))["text"] for _ in range(2)]
        (undone,) = line.seen("action.undo")
        assert (undone["id"], undone["args"]) == (second["id"], {"item": "stew"})
        assert said == ["No stew, then.", "There's nothing for me to take back."]
        await line.send("action.result", id=undone["id"], patch={"gold": 12})
        assert line.session.game.state["gold"] == 12
