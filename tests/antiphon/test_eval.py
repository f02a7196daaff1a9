"""`antiphon eval` and `load_agent`, on fake engines."""

import json

import pytest

import antiphon
from antiphon.cli.evaluate import run_cases
from tests.support.fakes import fake_stack
from tests.support.inn import calls, inn
from tests.support.servers import app_server

LABELS = {"Three meads": f"now {calls('mead')} x3", "Undo": "cancel", "Psst": "question #secret"}
AGENT = inn() | {
    "topics": {"secret": {"say": "The well.", "set": {"told": True}}},
    "beats": [{"when": "$.told", "say": "Hush now.", "set": {"over": True}}],
}
MEADS = [{"name": "sell", "args": {"item": "mead"}}] * 2
PLAYTHROUGH = [
    {"text": "Three meads", "actions": MEADS, "patches": [{"gold": 7}, {"gold": 2}]},
    {"continues": True, "text": "Psst", "topics": ["secret"], "says": "hush"},
    {"continues": True, "text": "Undo", "undone": 2, "topics": [], "state_after": {"over": True}},
    {"text": "Undo", "said": [{"text": "Hi."}], "undone": 0, "state_after": {"over": None}},
]  # fmt: skip


@pytest.mark.parametrize(
    ("spoilt", "fault"),
    [
        ({}, "4 of 4 right"),
        ({"topics": []}, "topics:   ['secret'], not []"),
        ({"undone": 1}, "undone:   0, not 1"),
        ({"state_after": {"gold": 12}}, "state:    gold is 2, not 12"),
    ],
)
async def test_a_playthrough_is_checked_for_topics_undos_and_the_state(
    tmp_path, capsys, spoilt, fault
):
    cases = [each | (spoilt if each["text"] == "Psst" else {}) for each in PLAYTHROUGH]
    (tmp_path / "inn.json").write_text(json.dumps(AGENT))
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    async with app_server(stack := await fake_stack()) as server:
        stack.llm.answer = lambda heard: {"label": LABELS.get(heard, "chat"), "reply": "Hm."}
        right = await run_cases(
            str(tmp_path / "inn.json"), tmp_path / "cases.json", server.url, None
        )
    assert fault in capsys.readouterr().out and right == (75 if spoilt else 100)


async def test_an_agent_file_is_loaded_with_its_lore_for_a_call(tmp_path):
    (tmp_path / "lore.md").write_text("The mill burned.")
    (file := tmp_path / "inn.yaml").write_text("instructions: Hi.\nknowledge: [{file: lore.md}]")
    async with (
        app_server(stack := await fake_stack()) as server,
        antiphon.connect(server.url, agent=antiphon.load_agent(file), audio_out=None) as call,
    ):
        await call.ask("Hello.")
    assert "The mill burned." in stack.llm.prompts[-1][0].content
    with pytest.raises(antiphon.CallError, match="No such file"):
        antiphon.load_agent(tmp_path / "none.yaml")
