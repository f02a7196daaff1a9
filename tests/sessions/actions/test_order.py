"""Actions against a game that is slow, busy, silent or unwilling."""

import asyncio
from itertools import pairwise

import pytest

from tests.support.fakes import speech
from tests.support.inn import Game, calls, inn, sent, tell
from tests.support.line import dial
from tests.support.virtual_time import on_virtual_clock

MEADS = f"now {calls('mead')} x3"


async def tick(line):
    for clock in range(10_000):
        await line.send("state.patch", patch={"clock": clock})
        await asyncio.sleep(0.05)


@pytest.mark.parametrize("by_result", [True, False])
@pytest.mark.parametrize("delay", [0, 0.7, 3])
@on_virtual_clock
async def test_a_game_that_answers_in_time_is_never_overspent(delay, by_result):
    async with dial(inn(), audio_out=None) as line:
        game = Game(line, delay, by_result=by_result)
        line.session.tasks.spawn(tick(line))
        assert await tell(line, MEADS) == "One mead. And another. No mead for you."
        assert game.gold == 2


@on_virtual_clock
async def test_a_later_turn_waits_for_the_answer_to_an_earlier_one():
    async with dial(inn(), audio_out=None) as line:
        game = Game(line, 2)
        for _ in range(3):
            said = await line.ask("A mead, please.")
        assert (said["text"], game.gold) == ("No mead for you.", 2)


@pytest.mark.parametrize(("answers", "gap_s"), [(True, 0.2), (False, 0.5)])
@on_virtual_clock
async def test_only_the_first_wait_is_long_for_a_game_that_sends_no_results(answers, gap_s):
    async with dial(inn(), audio_out=None) as line:
        if answers:
            Game(line, gap_s, by_result=False)
        await tell(line, f"now {calls('bread')} x4")
        gaps = [b - a for a, b in pairwise(line.values("action", "at"))]
        assert gaps == pytest.approx([3.5, gap_s, gap_s], abs=0.01)


@on_virtual_clock
async def test_what_failed_is_not_undone_and_the_reader_is_shown_it():
    async with dial(inn(), audio_out=None) as line:
        game = Game(line, refuses=["ale"])
        await tell(line, f"now {calls('ale', 'mead')}")
        assert await tell(line, "cancel") == "No mead, then."
        assert (sent(line), game.gold) == ("ale mead -mead", 12)
        assert '(Not done: sell(item="ale"))' in line.stack.llm.readings[-1][-1].content


@on_virtual_clock
async def test_the_character_corrects_itself_when_the_game_refuses_a_deed_or_an_undo():
    async with dial(inn(failed="The {item} is off."), audio_out=None) as line:
        Game(line, refuses=["mead", "-ale"])
        assert await tell(line, f"now {calls('mead')}") == "One mead. The mead is off."
        await tell(line, f"now {calls('ale')}")
        assert await tell(line, "cancel") == "No ale, then. Sorry, I can't take that back now."
        assert await tell(line, "cancel") == "Sorry, I can't take that back now."
        assert sent(line) == "mead ale -ale"


@on_virtual_clock
async def test_a_correction_that_the_game_refuses_leaves_the_first_action_standing():
    async with dial(inn(), audio_out=None) as line:
        game = Game(line, refuses=["mead"])
        await tell(line, f"now {calls('ale')}")
        await tell(line, f"instead {calls('mead')}")
        await tell(line, f"cancel {calls('ale')}")
        assert (sent(line), game.gold) == ("ale mead -ale", 12)


@pytest.mark.parametrize("by_result", [True, False])
@pytest.mark.parametrize(
    ("gold", "wanted", "said", "more"),
    [
        (12, "wine", "No wine for you.", ""),
        (22, "wine", "No wine for you.", ""),
        (10, "mead", "No ale, then. One mead. No ale, then. One mead.", " -ale mead -ale mead"),
        (16, "mead", "One mead. And another.", " mead mead"),
    ],
)
@on_virtual_clock
async def test_a_correction_is_met_or_changes_nothing(gold, wanted, said, more, by_result):
    async with dial(inn(gold), audio_out=None) as line:
        Game(line, by_result=by_result)
        await tell(line, f"now {calls('ale')} x2")
        assert await tell(line, f"instead {calls(wanted)}") == said
        assert sent(line) == f"ale ale{more}"


@on_virtual_clock
async def test_undo_when_forbids_undoing_and_correcting():
    async with dial(inn(undo_when="$.drunk != true"), audio_out=None) as line:
        await tell(line, f"now {calls('ale')}")
        await line.send("state.patch", patch={"drunk": True})
        for label in ("cancel", f"instead {calls('mead')}"):
            assert await tell(line, label) == "Sorry, I can't take that back now."
        await line.send("state.patch", patch={"drunk": False})
        assert await tell(line, f"cancel {calls('ale')}") == "No ale, then."


@pytest.mark.parametrize(
    ("sell", "first", "answer"),
    [
        ({"confirm": "Sure?"}, calls("ale"), "yes"),
        ({"confirm": "Sure?"}, calls("ale"), f"now {calls('ale')}"),
        ({"ask": "Which?"}, "sell(item=?)", f"now {calls('ale')}"),
    ],
)
@on_virtual_clock
async def test_a_count_outlasts_a_question(sell, first, answer):
    async with dial(inn(**sell), audio_out=None) as line:
        await tell(line, f"now {first} x3")
        await tell(line, answer, "Ale, yes.")
        assert sent(line) == "ale ale ale"


@pytest.mark.parametrize(("after_s", "sold"), [(0.3, ""), (1.9, "ale")])
@on_virtual_clock
async def test_a_yes_agrees_only_to_a_question_that_was_heard(after_s, sold):
    async with dial(inn(confirm="That is dear. Do you really want it?")) as line:
        await line.send("text", text="An ale, please.")
        await asyncio.sleep(after_s - 0.2)
        assert ("really" in await tell(line, "yes")) and sent(line) == sold


@pytest.mark.parametrize("how", ["typed", "auto", "manual"])
@on_virtual_clock
async def test_words_that_come_before_the_reply_join_its_turn(how):
    async with dial(inn(), turn_detection="manual" if how == "manual" else "auto") as line:
        llm = line.stack.llm
        llm.delay = 0.2
        llm.answer = lambda heard: {"label": f"now {calls('ale')}" if "ale" in heard else "chat"}
        await line.send("text", text="Pour an ale for a poor soul")
        await asyncio.sleep(0.3)
        if how == "typed":
            await line.send("text", text="hello")
        else:
            await line.stream(speech("hello"))
            await (line.send("turn.commit") if how == "manual" else asyncio.sleep(0))
        await asyncio.sleep(15)
        (turn, *_) = line.session.characters.addressed.history.entries
        assert sent(line) == "ale" and turn.text.replace(".", "").endswith("poor soul hello")


@on_virtual_clock
async def test_a_result_that_is_repeated_after_an_undo_and_a_resume_is_not_the_undos():
    async with dial(inn(), audio_out=None) as line:
        await tell(line, f"now {calls('ale')}")
        result = {"id": line.seen("action")[0]["id"], "patch": {"gold": 9}}
        await line.send("action.result", **result)
        await tell(line, "cancel")
        for repeat in (result, result | {"patch": None}):
            await line.resume(state=inn(11)["state"])
            await line.send("action.result", **repeat)
        assert line.session.game.state["gold"] == 11
        await line.send("action.result", id=result["id"], patch={"gold": 12})
        assert line.session.game.state["gold"] == 12
