"""Topics and beats, with a scripted reader."""

import asyncio

import pytest

from agent.characters.files.library import BUNDLED
from agent.characters.files.loader import read_document
from sessions.persistence.export import export
from tests.support.inn import tell
from tests.support.line import PLAIN, dial
from tests.support.virtual_time import on_virtual_clock

CLUE = "He was cutting the clinic out of his will, and he had told the doctor so."
WILL = [
    {"when": "$.trust < 1", "say": "Not with you."},
    {"say": CLUE, "again": "As I said.", "set": {"motive": True}},
]
KIND = {"say": ["Kind.", "Too kind."], "set": {"trust": "= state.trust + 1"}}
WIDOW = PLAIN | {
    "state": {"trust": 1},
    "topics": {
        "will": {"examples": ["Who inherits?"], "answers": WILL},
        "kindness": KIND,
        "key": {"when": "$.found", "say": "Mine."},
    },
}


def types(line):
    return [each["type"] for each in line.events]


@on_virtual_clock
async def test_the_first_answer_that_holds_is_spoken_as_written_with_no_speaker():
    async with dial(WIDOW, audio_out=None, state={"trust": 0}) as line:
        topics = ["will", "kindness", "will", "will", "kindness", "kindness"]
        said = [await tell(line, f"question #{each}") for each in topics]
        assert said == ["Not with you.", "Kind.", CLUE, "As I said.", "Too kind.", "Kind."]
        assert line.values("topic", "name") == topics and not line.stack.llm.prompts
        assert line.values("topic", "reply_id") == line.values("reply.done", "reply_id")
        assert types(line)[-3:] == ["state.patched", "topic", "reply.done"]
        assert line.session.game.state == {"trust": 3, "motive": True}


@pytest.mark.parametrize("label", ["question #key", "question #weather"])
@on_virtual_clock
async def test_with_no_answer_that_holds_the_turn_is_ordinary_talk(label):
    async with dial(WIDOW, audio_out=None) as line:
        assert await tell(line, label) == "Hm." and not line.seen("topic")


@on_virtual_clock
async def test_a_clue_that_was_interrupted_is_not_told():
    async with dial(WIDOW) as line:
        await line.send("text", text="Who inherits?")
        await asyncio.sleep(1)
        await line.send("reply.cancel")
        assert (await line.wait("reply.done"))["status"] == "interrupted"
        assert not line.seen("topic") and "motive" not in line.session.game.state
        assert (await line.ask("Who inherits?"))["text"] == CLUE


@on_virtual_clock
async def test_a_told_answer_is_known_until_another_takes_its_place():
    async with dial(WIDOW, audio_out=None, state={"trust": 0}) as line:
        await tell(line, "question #will")
        await tell(line, "question #why")
        assert "Not with you" in line.last_prompt() and "clinic" not in line.last_prompt()
        for topic in ("kindness", "will", "why"):
            await tell(line, f"question #{topic}")
        assert "Not with you" not in line.last_prompt() and "clinic" in line.last_prompt()


BEATS = [
    {"when": "$.motive", "say": "My solicitor.", "set": {"over": True, "motive": False}},
    {"when": "$.over", "say": "Good day.", "set": {"over": False, "motive": True}},
]


@on_virtual_clock
async def test_beats_follow_the_reply_and_those_that_set_each_other_off_end():
    async with dial(WIDOW | {"beats": BEATS}) as line:
        assert await tell(line, "question #will") == f"{CLUE} My solicitor. Good day."
        assert await tell(line, "question #will") == "As I said."


@pytest.mark.parametrize("how", ["resume", "save file"])
@on_virtual_clock
async def test_what_has_been_given_outlasts_the_connection(how):
    agent = WIDOW | {"beats": BEATS[:1]}
    async with dial(agent, audio_out=None) as line:
        await tell(line, "question #will")
        if how == "resume":
            await line.resume()
            assert await tell(line, "question #will") == "As I said."
            return
        save = "".join(export(line.session.characters.saved({})))
    async with dial(agent, audio_out=None) as line:
        await line.send("session.import", data=save)
        assert await tell(line, "question #will") == "As I said."


@on_virtual_clock
async def test_a_written_answer_is_quoted_for_the_question_that_follows_it():
    async with dial(WIDOW, audio_out=None) as line:
        await tell(line, "question #will")
        for is_quoted in (True, False):
            await tell(line, "question #clinic")
            assert (CLUE in line.stack.llm.prompts[-1][-1].content) == is_quoted


@on_virtual_clock
async def test_a_character_who_does_not_improvise_has_only_its_authors_lines():
    own = {"improvise": False, "no_answer": "No idea.", "fallback": "Quite.", "cannot": "Never."}
    async with dial(WIDOW | own, audio_out=None) as line:
        labels = ["question #age", "chat #rain", "now dance() #dancing", "question #will"]
        assert [await tell(line, each) for each in labels] == ["No idea.", "Quite.", "Never.", CLUE]
        assert not line.stack.llm.prompts


@on_virtual_clock
async def test_the_reader_is_shown_no_more_of_500_topics_than_of_20():
    sizes = []
    for count in (20, 500):
        about = "The visitor asks about the history and the owners of exhibit number {}."
        topics = {
            f"t{n}": {"description": about.format(n), "say": f"No. {n}."} for n in range(count)
        }
        async with dial(PLAIN | {"topics": topics}, audio_out=None) as line:
            line.stack.decider.reader._chars = 12_000
            assert await tell(line, "question #t17", "And exhibit 17?") == "No. 17."
            sizes.append(len(prompt := str(line.stack.llm.readings[-1])))
            assert "exhibit number 17" in prompt
    assert sizes[1] <= sizes[0]


ARREST = [('now arrest(suspect="Doctor Lane")', "Arrest Doctor Lane."), ("yes", "Yes.")]
CLUES = [
    ("question #train_ticket", "Mrs Hale, what of the train?"),
    ("now #search_house", "Sergeant, look around."),
    ("question #train_ticket", "Mrs Hale, what of the train?"),
    ("chat #sympathy", "Rupert, poor you."),
    ("question #motive", "Why, then?"),
]


@pytest.mark.parametrize(
    ("turns", "ending"),
    [
        ([*CLUES, *ARREST], "Solved"),
        ([CLUES[0], *CLUES[3:], *ARREST], "Unproven"),
        ([('now arrest(suspect="Rupert")', "Arrest Rupert."), ARREST[1]], "Unsolved"),
    ],
)
@on_virtual_clock
async def test_the_mystery_reaches_each_ending_with_no_game(turns, ending):
    async with dial(read_document(BUNDLED / "mystery.yaml"), audio_out=None) as line:
        await asyncio.sleep(1)
        for label, text in turns:
            await tell(line, label, text)
        assert line.session.game.state["ending"].startswith(ending)
        assert not line.seen("error") and not line.stack.llm.prompts
        assert await tell(line, "chat #insult", "Doctor, you oaf.") == "There's no call for that."
        assert line.seen("topic")[-1]["character"] == "Doctor Lane"
