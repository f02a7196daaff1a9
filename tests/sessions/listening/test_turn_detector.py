from hypothesis import given
from hypothesis import strategies as st

from sessions.listening import turn_detector
from sessions.listening.endpointing import Ending
from sessions.listening.microphone import FRAME_MS
from sessions.settings import TurnSettings

runs = st.tuples(st.booleans(), st.integers(1, 40))
inputs = st.lists(
    runs | st.sampled_from(["commit", "discard", "seal", "stall", "judged"]), max_size=40
)


@given(inputs, st.booleans())
def test_turns_open_and_close_in_turn_and_hold_bounded_audio(script, manual):
    machine = turn_detector.TurnDetector(TurnSettings(max_turn_s=3), manual=manual)
    clock_ms, is_open, reopenable = 0, False, False
    for step in script:
        kept_from = machine.keep_from_ms
        if isinstance(step, tuple):
            effects = [e for _ in range(step[1]) for e in machine.frame(step[0], 0)]
            clock_ms += step[1] * FRAME_MS
        elif step == "judged":
            effects = machine.judged(Ending.FINISHED)
        else:
            effects = machine.tick(99) if step == "stall" else getattr(machine, step)()
        for effect in effects:
            match effect:
                case turn_detector.Opened():
                    assert not is_open and (reopenable or not effect.reopened)
                    is_open = True
                case turn_detector.Ended():
                    assert is_open and kept_from <= effect.start_ms < effect.end_ms
                    is_open, reopenable = False, True
                case turn_detector.Discarded():
                    is_open = reopenable = False
                case turn_detector.Paused() | turn_detector.Resumed() | turn_detector.PartialDue():
                    assert is_open
        assert is_open == machine.is_open
        assert clock_ms - machine.keep_from_ms <= 3000 + FRAME_MS


def test_silence_keeps_only_the_pre_roll():
    machine = turn_detector.TurnDetector(TurnSettings(pre_roll_ms=300))
    assert not [effect for _ in range(1000) for effect in machine.frame(False, 0)]
    assert machine.keep_from_ms == 1000 * FRAME_MS - 300
    assert machine.deadline is None
