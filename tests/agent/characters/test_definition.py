"""Agent files, their schemas, and the state."""

import copy
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.characters.files.definition import parse_agent
from agent.characters.files.library import AgentLibrary, load_agent
from agent.characters.schemas.schema import prepare, violation
from agent.characters.state.values import merge_patch
from agent.errors import NamedError

FILE = """instructions: Tu es Zoé.
language: no
state: {opens: 12:30, on: yes, code: 007, day: 2024-01-01, open: true, gold: 1.5, 3: x}
actions:
  no: {parameters: {properties: {answer: {enum: [yes, no]}}}}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_means_what_it_says_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "zoé.yaml").write_text(FILE, encoding, newline=newline)
    agent = AgentLibrary(tmp_path).get("zoé").agent
    assert (agent.instructions, agent.language) == ("Tu es Zoé.", "no")
    assert agent.state == {
        "opens": "12:30",
        "on": "yes",
        "code": "007",
        "day": "2024-01-01",
        "open": True,
        "gold": 1.5,
        "3": "x",
    }
    assert agent.actions["no"].parameters["properties"]["answer"]["enum"] == ["yes", "no"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.yaml", b"instructions: [", "line 1"),
        ("a.yaml", b"instructions: a\ninstructions: b", "twice"),
        ("a.yaml", b"instructions: a\naction: {}", "action: unknown field"),
        ("a.yaml", b"instructions: caf\xe9", "UTF-8"),
        ("a.yaml", b"", "instructions"),
        ("a.json", b'{"instructions": "a",}', "line 1"),
    ],
)
def test_a_faulty_file_is_refused_with_its_name_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(NamedError, match=f"{name}: .*{cause}"):
        load_agent(tmp_path / name)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ({"type": "strng"}, "not a valid JSON Schema"),
        ({"type": "string", "pattern": "("}, "not a valid JSON Schema"),
        ({"type": "integer", "minimum": 3, "maximum": 1}, "cannot enforce"),
        ({"$ref": "http://127.0.0.1:9/schema"}, "must name a part"),
        ({"$ref": "#/$defs/loop"}, "recursive"),
        ({"enum": [-(2**63)]}, "cannot enforce"),
        ({"const": {"deep": [1 - 2**63]}}, "cannot enforce"),
        ({"type": "integer", "enum": [-1e300]}, "cannot enforce"),
    ],
)
def test_a_schema_that_cannot_be_enforced_is_refused(argument, cause):
    loop = {"items": {"$ref": "#/$defs/loop"}}
    parameters = {"properties": {"x": argument}, "required": ["x"], "$defs": {"loop": loop}}
    with pytest.raises(NamedError, match=f"actions.go.parameters: .*{cause}"):
        parse_agent({"instructions": "a", "actions": {"go": {"parameters": parameters}}}, "test")


def test_references_are_expanded_and_objects_closed():
    schema = prepare({"properties": {"a": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"enum": [1]}}})
    assert violation({"a": 1}, schema) is None
    assert violation({"a": 2}, schema) and violation({"b": 1}, schema)
    assert "$ref" not in json.dumps(schema)


keys = st.sampled_from("abc")
documents = st.recursive(
    st.none() | st.integers(0, 3) | st.lists(st.none(), max_size=1),
    lambda inner: st.dictionaries(keys, inner),
)


@given(documents, st.dictionaries(keys, documents))
def test_merge_patch_follows_the_rfc_and_changes_neither_argument(target, patch):
    before = copy.deepcopy((target, patch))
    merged = merge_patch(target, patch)
    assert (target, patch) == before and merge_patch(merged, patch) == merged
    for key, value in patch.items():
        assert (key not in merged) if value is None else (key in merged)
        assert value is None or isinstance(value, dict) or merged[key] == value
    if isinstance(target, dict):
        assert all(merged[key] == target[key] for key in target.keys() - patch.keys())


def test_a_changed_file_is_read_again_and_a_faulty_edit_keeps_the_last_good_one(tmp_path):
    file = tmp_path / "default.yaml"
    file.write_text("instructions: first")
    agents = AgentLibrary(tmp_path)
    file.write_text("instructions: the second")
    (tmp_path / "new.json").write_text('{"instructions": "new"}')
    assert [agents.get(name).agent.instructions for name in (None, "new")] == ["the second", "new"]
    file.write_text("instructions: [")
    loaded = agents.get("default")
    assert loaded.agent.instructions == "the second" and "default.yaml" in loaded.notice
    file.unlink()
    with pytest.raises(NamedError, match="no agent"):
        agents.get("default")
