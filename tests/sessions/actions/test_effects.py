"""An action's `set`, in a game with no code of its own."""

import asyncio

import pytest

from agent.characters.state.values import merge_patch
from sessions.persistence.export import Importer, export
from tests.support.inn import PAYING, calls, inn, sent, tell
from tests.support.line import dial
from tests.support.virtual_time import on_virtual_clock

ALE = f"now {calls('ale')}"
SETS = PAYING | {"quest.served": True, "last": "= args.item"}


def state_of(line):
    """The client's copy must be the server's."""
    state = line.session.ready.state
    for patch in line.values("state.patched", "patch"):
        state = merge_patch(state, patch)
    assert state == line.session.game.state
    return {key: value for key, value in state.items() if key != "stock"}


@on_virtual_clock
async def test_each_action_is_checked_at_once_against_what_the_one_before_set():
    async with dial(inn(set=SETS), audio_out=None) as line:
        await tell(line, f"now {calls('mead')} x3")
        assert state_of(line) == {"gold": 2, "quest": {"served": True}, "last": "mead"}
        first, second = line.values("action", "at")
        assert second - first < 0.01 and line.values("action", "character") == [None, None]


@pytest.mark.parametrize("how", ["fails", "undone"])
@on_virtual_clock
async def test_a_number_goes_back_by_its_amount_and_any_other_value_is_put_back(how):
    async with dial(inn(set=SETS), audio_out=None, state=inn()["state"] | {"last": "x"}) as line:
        await tell(line, ALE)
        await line.send("state.patch", patch={"gold": 109})
        if how == "fails":
            await line.send("action.result", id=line.seen("action")[0]["id"], ok=False)
        else:
            await tell(line, "cancel")
        await asyncio.sleep(1)
        assert state_of(line) == {"gold": 112, "quest": {}, "last": "x"}


@on_virtual_clock
async def test_a_correction_may_spend_the_refund_and_a_refused_undo_is_paid_again():
    async with dial(inn(5, set=PAYING), audio_out=None) as line:
        await tell(line, ALE)
        await tell(line, f"instead {calls('mead')}")
        assert (sent(line), state_of(line)) == ("ale mead", {"gold": 0})
        await tell(line, "cancel")
        assert state_of(line) == {"gold": 5}
        await line.send("action.result", id=line.seen("action.undo")[0]["id"], ok=False)
        await asyncio.sleep(1)
        assert state_of(line) == {"gold": 0}


@pytest.mark.parametrize(("ok", "gold"), [(True, 9), (False, 12)])
@on_virtual_clock
async def test_with_needs_result_it_waits_for_a_good_one(ok, gold):
    async with dial(inn(set=PAYING, needs_result=True), audio_out=None) as line:
        await line.ask("An ale, please.")
        assert state_of(line) == {"gold": 12}
        await line.send("action.result", id=line.seen("action")[0]["id"], ok=ok)
        await asyncio.sleep(1)
        assert state_of(line) == {"gold": gold}


@pytest.mark.parametrize("count", [1, 2])
@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        ({"gold": "= state.purse - 1"}, "gold cannot be set"),
        ({"gold": "= 1.0 / 0.0"}, "gold cannot be set"),
        ({"gold.coins": 1}, "gold.coins cannot be set"),
        ({"log": "x" * 16_000}, "over 15000 bytes"),
        ({"copy": "= state.big"}, "too large"),
    ],
)
@on_virtual_clock
async def test_one_that_fails_stops_its_action_and_changes_nothing(sets, cause, count):
    state = inn()["state"] | {"big": "x" * 40_000}
    async with dial(inn(set={"seen": True} | sets), audio_out=None, state=state) as line:
        assert "One" not in await tell(line, f"{ALE} x{count}")
        error = line.seen("error")[0]
        assert error["code"] == "set_failed" and cause in error["message"]
        assert not sent(line) and line.session.game.state == state


@on_virtual_clock
async def test_an_edited_save_file_cannot_write_to_the_state():
    async with dial(inn(set=PAYING), audio_out=None) as line:
        await tell(line, ALE)
        save = Importer().feed("".join(export(line.session.characters.saved({}))))
        assert save.records[0].changes
        await line.send("session.import", data="".join(export(save)))
        assert await tell(line, "cancel") == "Sorry, I can't take that back now."
        assert state_of(line) == {"gold": 9}
