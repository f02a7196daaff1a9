"""What the speaker is shown and may say, with a scripted chat model."""

import asyncio

import pytest

from agent.engines.base import PlainChatModel, Token
from tests.support.fakes import FakeChat
from tests.support.inn import calls, inn, tell
from tests.support.line import PLAIN, SHOP, dial
from tests.support.virtual_time import on_virtual_clock


def writing(line, *tries, label="chat"):
    """The reader's label, and then each of the speaker's tries."""
    left, llm = list(tries), line.stack.llm
    before = len(llm.prompts)
    llm.answer = lambda heard: {
        "label": label,
        "reply": left[min(len(llm.prompts) - before, len(left)) - 1],
    }


@on_virtual_clock
async def test_a_line_about_a_deed_is_not_shown_as_the_speakers_own_words():
    async with dial(inn(), audio_out=None) as line:
        assert await tell(line, f"now {calls('ale')}") == "One ale."
        await tell(line, "chat")
        assert "One ale" not in line.last_prompt() and "You did this" in line.last_prompt()


@pytest.mark.parametrize(
    ("label", "said"),
    [
        ("now send_help()", "I can't do that."),
        (f"if {calls('ale')}", "I can't promise that. Ask me when it's time."),
        ("cancel", "There's nothing for me to take back."),
        ("now tell_joke()", "Hm."),
    ],
)
@on_virtual_clock
async def test_an_order_that_is_not_done_gets_a_written_line(label, said):
    async with dial(inn(), audio_out=None) as line:
        assert await tell(line, label) == said


@pytest.mark.parametrize(
    ("cannot", "label", "written", "said"),
    [("Never.", "chat", "Cannot.", "Never."), ("", "now write_poem()", "Roses.", "Roses.")],
)
@on_virtual_clock
async def test_the_speaker_may_hand_an_order_to_cannot_and_an_empty_one_hands_it_back(
    cannot, label, written, said
):
    async with dial(inn() | {"cannot": cannot}, audio_out=None) as line:
        writing(line, written, label=label)
        assert (await line.ask("See to it."))["text"] == said


@on_virtual_clock
async def test_an_old_story_leaves_the_prompt_when_the_state_replaces_it():
    knowledge = [
        {"text": "I was in bed.", "when": "!$.caught", "always": True},
        {"text": "I was at the boathouse.", "when": "$.caught", "always": True},
    ]
    async with dial(PLAIN | {"knowledge": knowledge}, audio_out=None) as line:
        writing(line, "Asleep, all night.")
        await line.ask("Where were you?")
        await line.send("state.patch", patch={"caught": True})
        await line.ask("And really?")
        prompt = line.last_prompt()
        assert "boathouse" in prompt and "in bed" not in prompt and "Asleep" not in prompt


@pytest.mark.parametrize("tries", [["Unknown."], ["He had 97 cats."]])
@on_virtual_clock
async def test_what_it_was_not_told_gets_the_authors_line(tries):
    agent = PLAIN | {"no_answer": "No idea.", "knowledge": [{"text": "He kept cats."}]}
    async with dial(agent, audio_out=None) as line:
        writing(line, *tries)
        assert (await line.ask("How many?"))["text"] == "No idea."


class Doubting(FakeChat, PlainChatModel):
    def __init__(self, doubt):
        super().__init__()
        self.doubt = doubt

    async def write(self, messages, max_chars, ticket, *, greedy=False):
        yield Token("")
        yield Token("Tom", {"Tom": 0.6, "Unknown": self.doubt})
        yield Token(".", {".": 0.5, "Unknown": 0.5})


@pytest.mark.parametrize(
    ("heard", "doubt", "said"),
    [("Who fed them?", 0.3, "No idea."), ("Who fed them?", 0.05, "Tom."), ("I see.", 0.3, "Tom.")],
)
@on_virtual_clock
async def test_an_answer_is_not_said_if_the_model_doubts_that_it_was_told(heard, doubt, said):
    agent = PLAIN | {"no_answer": "No idea.", "knowledge": [{"text": "He kept cats."}]}
    async with dial(agent, audio_out=None) as line:
        line.stack.llm = Doubting(doubt)
        assert (await line.ask(heard))["text"] == said


@pytest.mark.parametrize(
    ("heard", "first"),
    [
        ("My uncle used to take this ferry.", "Ah, my uncle used to take it too."),
        ("I walked all day.", "I walked all day."),
        ("Go on.", "You know this about the mill: it fell."),
    ],
)
@on_virtual_clock
async def test_no_part_of_an_echo_or_of_a_note_is_spoken_however_slowly_it_is_written(heard, first):
    async with dial() as line:
        line.stack.llm.delay = 0.15
        writing(line, first, "Well, now.")
        assert (await line.ask(heard))["text"].removeprefix("Ah, ") == "Well, now."


@on_virtual_clock
async def test_an_order_that_the_speaker_echoes_is_told_as_a_deed():
    async with dial(SHOP, audio_out=None) as line:
        writing(line, "I'll have the stew.", "Stew it is.", label=f"now {calls('stew')}")
        assert (await line.ask("I'll have the stew."))["text"] == "Stew it is."


@on_virtual_clock
async def test_a_result_that_speaks_to_the_character_is_not_read_aloud():
    agent = PLAIN | {"actions": {"confront": {"needs_result": True}}}
    async with dial(agent, audio_out=None) as line:
        writing(line, "Admit the truth.", "Very well, I lied.", label="now confront()")
        await line.ask("Explain this.")
        result = "You are caught out. Admit the truth."
        await line.send("action.result", id=line.seen("action")[0]["id"], result=result)
        assert (await line.wait("reply.done", 2))["text"] == "Very well, I lied."


@on_virtual_clock
async def test_a_surplus_call_does_not_make_it_speak_before_the_result():
    async with dial(inn(needs_result=True), audio_out=None) as line:
        writing(line, "All done.", label=f"now {calls('ale')}; sell(item=?)")
        assert (await line.ask("Well, that ale I suppose"))["text"] == ""
        await asyncio.sleep(1)
        assert len(line.seen("action")) == 1 and not line.stack.llm.prompts


@pytest.mark.parametrize(
    ("heard", "said"),
    [("What is my change from 50?", "That leaves 47."), ("And both together?", "They come to 23.")],
)
@on_virtual_clock
async def test_a_sum_or_a_difference_is_spoken(heard, said):
    async with dial(PLAIN | {"state": {"ale": 3, "wine": 20}}, audio_out=None) as line:
        writing(line, said)
        assert (await line.ask(heard))["text"] == said
