"""Knowledge in agent files."""

import pytest

from agent.characters.checking.cases import Case
from agent.characters.files.definition import MAX_KNOWLEDGE_CHARS, parse_agent
from agent.characters.files.library import AgentLibrary, load_agent
from agent.errors import NamedError
from tests.support.line import PLAIN


def write_agent(folder, knowledge):
    (folder / "sage.yaml").write_text(f"instructions: Be brief.\nknowledge: {knowledge}")
    return folder / "sage.yaml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_it_was_saved(tmp_path, encoding):
    (tmp_path / "lore").mkdir()
    (tmp_path / "lore/World.MD").write_text("Ærø is an island.", encoding=encoding)
    [source] = load_agent(write_agent(tmp_path, r"[{file: 'lore\World.MD'}]")).knowledge
    assert source.text == "Ærø is an island."


@pytest.mark.parametrize(
    ("knowledge", "cause"),
    [
        ("[{file: ../outside.md}]", "outside the agents' folder"),
        ("[{file: link.md}]", "outside the agents' folder"),
        ("[{file: sage.yaml}]", "must be Markdown or text"),
        ("[{file: absent.md}]", "absent.md"),
        ("[{title: Empty}]", "either text or file"),
        ("[{text: Hello., when: 'a ==='}]", "knowledge.0.when"),
    ],
)
def test_a_faulty_source_is_named(tmp_path, knowledge, cause):
    (folder := tmp_path / "agents").mkdir()
    (tmp_path / "outside.md").write_text("Not for the agent.")
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    with pytest.raises(NamedError, match=cause):
        load_agent(write_agent(folder, knowledge))


def test_an_inline_agent_names_no_file_and_knowledge_has_a_limit():
    with pytest.raises(NamedError, match="Send its text"):
        parse_agent(PLAIN | {"knowledge": [{"file": "tavern.md"}]}, "test")
    with pytest.raises(NamedError, match=f"the limit is {MAX_KNOWLEDGE_CHARS}"):
        parse_agent(PLAIN | {"knowledge": [{"text": "a" * (MAX_KNOWLEDGE_CHARS + 1)}]}, "test")


def test_an_edit_to_the_lore_is_picked_up_and_a_faulty_one_quotes_no_secret(tmp_path):
    (tmp_path / "world.md").write_text("One.")
    write_agent(tmp_path, "[{file: world.md}]")
    library = AgentLibrary(tmp_path)
    (tmp_path / "world.md").write_text("Another.")
    assert library.get("sage").agent.knowledge[0].text == "Another."
    write_agent(tmp_path, "[{text: The word is, nightingale, when: $.trusted}]")
    notice = library.get("sage").notice
    assert "last good version" in notice and "nightingale" not in notice


def test_characters_share_the_worlds_lore_and_keep_their_own():
    agent = PLAIN | {
        "knowledge": [{"text": "World."}, {"text": "Mine.", "shared": False}],
        "characters": {"Bo": PLAIN | {"knowledge": [{"text": "Bo's."}]}},
    }
    members = parse_agent(agent, "test").members
    assert {name: [s.text for s in each.knowledge] for name, each in members.items()} == {
        None: ["World.", "Mine."],
        "Bo": ["World.", "Bo's."],
    }


def test_a_case_checks_whole_words_of_speech():
    case = Case(text="Who?", says=["baron voss", "3|three"], never_says="ale")
    assert case.faults_in(["A tale.", "It was Baron Voss, three times!"]) == []
    assert case.faults_in(["Ale?", "Voss, 3 times."]) == [
        "'baron voss' was not said",
        "'ale' was said",
    ]
