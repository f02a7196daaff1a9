import pytest

from sessions.listening.endpointing import Ending, Patience, ending_of
from sessions.settings import TurnSettings
from tests.support.fakes import FakeTurnModel, fake_stack
from tests.support.line import SELL_ALE, SHOP, dial
from tests.support.virtual_time import on_virtual_clock


@pytest.mark.parametrize(
    ("text", "language", "chance", "ending"),
    [
        ("A latte.", "en", 0.99, Ending.FINISHED),
        ("A latte.", "en", 0.8, Ending.UNCLEAR),
        ("Can I get a small?", "en", 0.8, Ending.UNCLEAR),
        ("Yes", "en", 0.6, Ending.FINISHED),
        ("Ich möchte einen", "de", 0.8, Ending.HANGING),
        ("我想要一杯", "zh", 0.8, Ending.HANGING),
        ("ขอกาแฟ", "th", 0.8, Ending.UNCLEAR),
        ("Quiero un café.", "es", 0.05, Ending.HANGING),
    ],
)
def test_the_words_and_the_turn_model_judge_a_pause_together(text, language, chance, ending):
    assert ending_of(text, language, chance, punctuates=True) is ending


def test_a_caller_who_went_on_after_a_pause_is_given_longer_until_they_stop_doing_so():
    patience = Patience(TurnSettings())
    assert [patience.needed_ms(ending) for ending in Ending] == [320, 928, 1800]
    patience.note(Ending.UNCLEAR, 1000)
    assert [patience.needed_ms(ending) for ending in Ending] == [320, 1200, 2300]
    for _ in range(8):
        patience.note(Ending.FINISHED, 9000)
    assert [patience.needed_ms(ending) for ending in Ending] == [320, 928, 1800]


def test_one_fixed_silence_stays_fixed():
    patience = Patience(TurnSettings(quick_end_ms=500, end_after_ms=500, patient_end_ms=500))
    patience.note(Ending.FINISHED, 480)
    assert {patience.needed_ms(ending) for ending in Ending} == {500}


@on_virtual_clock
async def test_a_caller_is_cut_off_once_and_not_again():
    stack = await fake_stack(turn_model=FakeTurnModel())
    async with dial(stack=stack) as line:
        for _ in range(2):
            await line.say("one ale", then_ms=800)
            await line.say("and stew", then_ms=6000)
        assert line.values("reply.done", "status") == ["interrupted", "completed", "completed"]


@pytest.mark.parametrize(("turns", "wait_s"), [({}, 0.48), ({"action_hold_ms": 700}, 0.7)])
@on_virtual_clock
async def test_a_plainly_finished_order_acts_sooner_unless_a_hold_is_set(turns, wait_s):
    stack = await fake_stack(turn_model=FakeTurnModel())
    stack.llm.answer = SELL_ALE
    async with dial(SHOP, stack=stack, turns=turns) as line:
        ended = await line.say("one ale", then_ms=3000)
        assert line.seen("action")[0]["at"] - ended == pytest.approx(wait_s, abs=0.05)
