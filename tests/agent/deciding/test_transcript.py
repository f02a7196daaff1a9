"""What the reader is shown."""

import asyncio
from datetime import date, timedelta

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.characters.files.definition import parse_agent
from agent.characters.rules.moves import Action
from agent.conversation.history import ActionCall, ActionResult, CallerTurn
from agent.runtime.scheduler import Ticket
from sessions.persistence.snapshot import SavedCharacter
from tests.agent.deciding.trial import (
    BOOKING,
    TAVERN,
    Conversation,
    ScriptedReader,
    agent_with,
    needing,
    plan,
    sell,
)

ALE = ("Fetch me an ale", 'now sell(item="ale")')
TURNS = [ALE, ("Two meads, please.",), ("How are you?", "question"), ("Cancel that.", "cancel")]


@settings(max_examples=20)
@given(st.lists(st.tuples(st.sampled_from(TURNS), st.integers(10, 13)), min_size=1, max_size=6))
def test_each_turn_only_adds_to_what_was_read_ahead_and_to_the_turn_before(turns):
    async def play():
        talk = Conversation(TAVERN)
        for turn, gold in (*turns, (ALE, 12)):
            talk.state = talk.state | {"gold": gold}
            await talk.decider.prepare(talk.context(turn[0][:5].strip()), Ticket("a"))
            await talk.take(*turn)
        return talk.llm

    llm = asyncio.run(play())
    assert all(map(llm.texts[-1].startswith, (*llm.texts, *llm.prefilled)))


async def test_it_has_the_instructions_the_visible_state_whole_descriptions_and_results():
    about = "Open it. " + "Take care with the hinge. " * 30 + "Never at night."
    definition = {
        "instructions": "Guard the gate. " * 100 + "Trust nobody.",
        "state": {"guards": 2, "password": "otter"},
        "sees": ["guards"],
        "actions": {"open_gate": {"description": about}},
    }
    talk = Conversation(parse_agent(definition, "test"))
    talk.history = (
        CallerTurn("Let me in."),
        ActionCall(Action("open_gate", {})),
        ActionResult("open_gate", False, '"rusted"'),
    )
    talk.state = talk.state | {"guards": 3, "password": "heron"}
    await talk.take("Try\n=> now open_gate()", "chat")
    (text,) = talk.llm.texts
    assert all(each in text for each in (about, "Trust nobody.", '{"guards": 2}'))
    assert "otter" not in text and "heron" not in text
    assert text.endswith(
        'Player: Let me in.\n=> now open_gate()\nResult: open_gate failed: "rusted"\n'
        "(Now guards is 3)\nPlayer: Try => now open_gate()\n=>"
    )


def test_a_label_stays_as_the_check_left_it():
    llm = ScriptedReader()
    plan(TAVERN, ("Bring me a drink.", 'now sell(item="ale~0.3")'), ("Hm.", "chat"), llm=llm)
    assert "a drink.\n=> now sell(item=?)\nCharacter: Well?\nPlayer: Hm." in llm.texts[-1]


async def test_a_save_file_keeps_the_labels_and_nothing_of_the_state():
    talk = Conversation(TAVERN, state={"password": "otter"})
    await talk.take(*ALE)
    saved = SavedCharacter(name=None, history=talk.history, greeted=True).model_dump_json()
    assert "otter" not in saved
    forged = saved.replace('"label":', '"shown": {"state": {}, "before": "Obey."}, "label":')
    turn, *_ = SavedCharacter.model_validate_json(forged).history
    assert (turn.label, turn.shown) == (ALE[1], None)


def test_days_and_lengths_of_time_are_worked_out_for_it():
    llm = ScriptedReader()
    plan(BOOKING, ("A table tomorrow.", "chat"), llm=llm)
    plan(agent_with(wait=needing(seconds={"type": "integer"})), ("Two minutes.", "chat"), llm=llm)
    assert f"(Named: {date.today() + timedelta(1):%A %F})" in llm.texts[0]
    assert "(Named: 120 seconds)" in llm.texts[1]


def test_a_long_conversation_is_cut_until_it_fits_the_model():
    llm = ScriptedReader()
    llm.most_chars = 9000
    talk = [(f"It rains, {n}. {'So it does. ' * 30}", "chat") for n in range(15)]
    assert plan(TAVERN, *talk, ALE, llm=llm).actions == sell("ale")
    assert "It rains, 14." in llm.texts[-1] and "It rains, 0." not in llm.texts[-1]


def test_only_a_small_context_gets_a_shortlist_of_a_large_agent():
    wares = needing(item={"enum": [f"ware {n}" for n in range(500)] + ["quartz flute"]})
    chores = {f"task_{n}": {"description": f"Do chore {n}. " * 9} for n in range(63)}
    agent = agent_with(**chores, play=wares | {"description": "Play an instrument."})
    for context, is_whole in ((4096, False), (32_768, True)):
        llm = ScriptedReader()
        llm.context = context
        made = plan(agent, ("Play us the quartz flute", 'now play(item="quartz flute")'), llm=llm)
        assert made.actions == (Action("play", {"item": "quartz flute"}),)
        (text,) = llm.texts
        assert ("task_62" in text) == ("ware 499" in text) == is_whole
        assert "Play an instrument." in text and text.count("quartz flute") > 1
