"""The reply machine under any order of events."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.replies.reply import Clause
from sessions.replying import machine
from sessions.replying.machine import ReplyMachine, State

EVENTS = [
    "commit",
    "settle",
    "ready",
    "start",
    "refuse",
    "act",
    "skip",
    "pause",
    "resume",
    "clause",
    "wait",
]
ENDINGS = ["finish", "fail", "interrupt", "withdraw", "stop_awaiting"]
WORD_MS = 100


def play(script, needs_result):
    """Returns the machine, and each effect with what had been sent and played by then."""
    actions = [
        SimpleNamespace(number=n, definition=SimpleNamespace(needs_result=needs))
        for n, needs in enumerate(needs_result)
    ]
    reply, log, words, played_ms, now = ReplyMachine(), [], [], 0, 0.0
    for event in script:
        effects = []
        if event == "clause" and reply.state is State.SPEAKING:
            words.append(f"w{len(words)}")
            effects = reply.clause(Clause(words[-1], ms=WORD_MS))
            reply.playback.add(WORD_MS, now)
        elif event == "wait":
            now += WORD_MS / 1000
            if reply.state is State.SPEAKING:
                played_ms = min(played_ms + WORD_MS, len(words) * WORD_MS)
        elif event in ("pause", "resume", "interrupt"):
            effects = getattr(reply, event)(now)
        elif event == "ready":
            effects = reply.ready(actions)
        elif event == "refuse":
            effects = reply.start(allowed=False)
        elif event == "skip":
            effects = reply.act(allowed=False)
        elif event == "fail":
            effects = reply.finish(failed=True)
        elif event != "clause":
            effects = getattr(reply, event)()
        log += [(effect, event, words[:], played_ms) for effect in effects]
    return reply, log


scripts = st.tuples(
    st.sampled_from([[], ["commit", "ready"], ["commit", "settle", "ready", "start", "clause"]]),
    st.lists(st.sampled_from(EVENTS * 3 + ENDINGS), max_size=40),
).map(lambda parts: [*parts[0], *parts[1], "interrupt"])


@settings(max_examples=1500)
@given(scripts, st.lists(st.booleans(), max_size=3))
def test_a_reply_starts_acts_and_ends_at_most_once_and_keeps_only_what_was_heard(
    script, needs_result
):
    reply, log = play(script, needs_result)
    kinds = " ".join(type(effect).__name__ for effect, *_ in log)
    middle = kinds.removeprefix("Started").replace(" Acted", "").replace(" Refused", "")
    middle = middle.removesuffix(" Ended")
    if kinds not in ("", "Withdrawn"):
        assert kinds.startswith("Started") and kinds.endswith("Ended")
        assert middle.replace(" Paused Resumed", "") in ("", " Paused")
    sent = [effect.action.number for effect, *_ in log if isinstance(effect, machine.Acted)]
    assert sent == sorted(set(sent)) and "Paused Acted" not in kinds and not reply.is_running
    assert (reply.state is State.AWAITING_RESULT) <= ("Acted" in kinds and any(needs_result))
    for effect, event, words, played_ms in log:
        if isinstance(effect, machine.Acted):
            assert event in ("start", "act") and "settle" in script
        elif isinstance(effect, machine.Ended):
            heard = words[: played_ms // WORD_MS] if effect.status == "interrupted" else words
            assert effect.heard.split() == heard


def test_an_action_goes_through_every_state():
    script = [
        "ready",
        "commit",
        "start",
        "settle",
        "start",
        "pause",
        "resume",
        "finish",
        "stop_awaiting",
    ]
    states = [play(script[:count], [True])[0].state.name for count in range(1, len(script) + 1)]
    assert states == [
        "DRAFTED", "HOLDING", "HOLDING", "HOLDING", "SPEAKING", "PAUSED", "SPEAKING",
        "AWAITING_RESULT", "DONE",
    ]  # fmt: skip
