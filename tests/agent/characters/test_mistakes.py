from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.characters.checking.mistakes import mistakes_in
from agent.characters.files.library import BUNDLED, load_agent
from antiphon.cli.app import app

FAULTY = """instructions: Be a guard.
greting: Halt.
actions:
  open:
    examples: Open up
    when: "$.[["
"""


def test_check_lists_every_mistake_of_every_file_with_its_line(tmp_path):
    (tmp_path / "guard.yaml").write_text(FAULTY)
    (tmp_path / "cook.yaml").write_text("instructions: Cook.\nactions: {fry: {}}\n")
    (tmp_path / "cook.cases.yaml").write_text(
        "- text: Hi\n- text: Fry\n  action: fryy\n- says: x\n"
    )
    (tmp_path / "more.jsonl").write_text('{"text": "Hi"}\n{"text": \n')
    result = CliRunner().invoke(app, ["check", str(tmp_path)])
    *lines, total = result.output.replace(f"{tmp_path}/", "").splitlines()
    assert [line.partition(": ")[0] for line in lines] == [
        "cook.cases.yaml:3", "cook.cases.yaml:4", "guard.yaml:2", "guard.yaml:5", "guard.yaml:6",
        "more.jsonl:2",
    ]  # fmt: skip
    assert "'fry'" in lines[0] and "'greeting'" in lines[2]
    assert (result.exit_code, total) == (1, "Files: 4. Mistakes: 6.")


def test_a_set_that_names_nothing_is_found(tmp_path):
    (file := tmp_path / "inn.yaml").write_text("""instructions: Sell.
state: {gold: 5, quest: {served: false}}
knowledge: [{text: Psst., when: $.helped}]
actions:
  sell:
    set:
      helped: true
      quest.served: = has(state.tips)
      quest.servd: true
      gold: = state.purse - args.price
""")
    assert [(each.line, each.cause) for each in mistakes_in(file)] == [
        (9, "set: the state has no 'quest.servd'"),
        (10, "set: the state has no 'purse'"),
        (10, "set: there is no argument 'price'"),
    ]


STORY = """instructions: Hi.
state: {trust: 1, stage: one, a: false, b: false, lit: false}
topics:
  rude: {say: Oh., set: {trust: = state.trust - 1, stage: two}}
"""


@pytest.mark.parametrize(
    ("more", "found"),
    [
        ("  will: {answers: [{say: A.}, {when: $.a, say: B.}]}", "1: this answer can never"),
        ("  will: {answers: [{when: $.trust<3, say: A}, {when: $.trust<2, say: B}]}", "can never"),
        ("beats: [{when: $.trust > 5 && $.trust < 2, say: A.}]", "beats.0: this beat can never"),
        ("beats: [{when: $.stage == 'three', say: A.}]", "can never"),
        ("beats: [{when: $.a, say: A, set: {b: 1}}, {when: $.b, say: B, set: {a: 1}}]", "can nev"),
        ("beats: [{when: $.trust > 2, say: A.}]", "note: beats.0: this beat is never reached"),
        ("beats: [{when: $.lit, say: A.}]", "unless the game changes lit"),
        ("beats: [{when: $.trust < -40 && $.stage == 'two', say: A.}]", None),
        ("beats: [{when: $.b, say: B.}, {when: $.trust < 1, say: A., set: {b: true}}]", None),
        ("beats: [{when: 'length($.stage) == 3 && $.trust < 0', say: A.}]", None),
        ("cast: {topics: {hi: {say: Hi., set: {trust: = state.trsut}}}}", "no 'trsut'"),
    ],
)  # fmt: skip
def test_a_line_that_is_never_reached_is_named(tmp_path, more, found):
    (tmp_path / "tale.yaml").write_text(STORY + more)
    result = CliRunner().invoke(app, ["check", str(tmp_path)])
    assert (found or "Files: 1. Mistakes: 0.") in result.output.splitlines()[0]
    assert result.exit_code == bool(found and "never reached" not in result.output)


def test_no_mistake_hides_behind_another_and_each_gets_the_right_form(tmp_path):
    (file := tmp_path / "inn.yaml").write_text("""instructions: Sell.
state: {gold: 5}
actions:
  sell:
    sett: {gold: 1}
    when: state.gold > 1
    rules: [check: $.gold > 1]
  buy:
    say: One {item}.
    ask: [Which]
  rest:
    when: $.glod > 1
""")
    found = mistakes_in(file)
    assert [each.line for each in found] == [5, 6, 7, 8, 10, 12]
    assert "'set'" in found[0].hint
    assert "Write $.gold > 1" in found[1].cause and "Write state.gold > 1" in found[2].cause


def test_the_projects_own_agents_pass():
    folders = [BUNDLED, Path(__file__).parents[3] / "examples"]
    assert CliRunner().invoke(app, ["check", *map(str, folders)]).exit_code == 0


@pytest.mark.parametrize(
    "text",
    [
        "instructions: Host.\nactions:\n  book:\n    examples: [Hello., Can I book a table?]\n",
        "instructions:\xa0Host.\nactions:\xa0\n\xa0 book:\n\xa0 \xa0 examples:\n"
        "    -\xa0Hello.\n    - Can I book a table?\n",
    ],
)
def test_a_question_in_brackets_and_pasted_spaces_load(tmp_path, text):
    (file := tmp_path / "host.yaml").write_text(text)
    assert load_agent(file).actions["book"].examples == ["Hello.", "Can I book a table?"]


@pytest.mark.parametrize(
    ("second_line", "hint"),
    [
        ("greeting: Note: we are shut", "quotes"),
        ("greeting: {name} is back", "quotes"),
        ("\tgreeting: Hi", "tabs"),
        ("```", "Remove the ``` lines"),
        ("hotwords: [ale, mead", "Close the bracket"),
        ('greeting: "Hi', "Close the quote"),
    ],
)
def test_a_parsers_complaint_has_its_line_and_a_hint(tmp_path, second_line, hint):
    (file := tmp_path / "host.yaml").write_text(f"instructions: 'Host.'\n{second_line}\n")
    [mistake] = mistakes_in(file)
    assert mistake.line == 2 and hint in mistake.hint


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("actions: {go: {when: $.opne == true}}", "'open'"),
        ("knowledge: [{text: Hm., when: $.Open}]", "'open'"),
        ("fields: {ware: {enum_from: '$.stock[*].nmae'}}", "'name'"),
        ("actions: {go: {rules: [{check: state.stok.size() > 0}]}}", "'stock'"),
        ("actions: {go: {parameters: {properties: {ale: {}}}, rules: [check: args.al]}}", "'ale'"),
        ("sees: [stcok]", "'stock'"),
        ("voice: en_US-jon-medium", "'en_US-john-medium'"),
        ("characters: {Bo: {instructions: Hi., state: {a: 1}}}", "agent's state"),
        ("actions: {go: {when: $.set_by_the_game}}", None),
    ],
)  # fmt: skip
def test_a_name_that_leads_nowhere_is_found_with_its_near_match(tmp_path, line, hint):
    state = "state: {open: true, stock: [{name: ale}]}"
    (tmp_path / "host.yaml").write_text(f"instructions: Host.\n{state}\n{line}\n")
    result = CliRunner().invoke(app, ["check", str(tmp_path)])
    assert result.exit_code == bool(hint)
    assert not hint or ("host.yaml:3" in result.output and hint in result.output)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32", "cp1252"])
def test_lore_in_another_encoding_is_refused_by_its_name(tmp_path, encoding):
    (tmp_path / "lore.txt").write_text("The inn is old." + "é" * (encoding == "cp1252"), encoding)
    (file := tmp_path / "host.yaml").write_text("instructions: Hi.\nknowledge: [{file: lore.txt}]")
    [mistake] = mistakes_in(file)
    assert "lore.txt" in mistake.cause and "UTF-8" in mistake.cause
