import pytest

from agent.characters.files.definition import ActionDefinition
from agent.characters.lines.script import DEFAULTS, Line, Script, cue
from agent.characters.rules.moves import Action, Obstacle
from agent.text.languages import identify

SELL = ActionDefinition(
    parameters={"properties": {"item": {"type": "string"}}}, unavailable="No {item} today."
)


def test_every_language_has_every_default_line():
    assert all(lines.keys() == DEFAULTS["en"].keys() for lines in DEFAULTS.values())


@pytest.mark.parametrize(
    ("script", "line"),
    [
        (Script("en", "en"), Line("No ale today.", "en")),
        (Script("de", None), Line("No ale today.", None)),
        (Script("de", "en"), cue("refused", deed="sell item ale")),
    ],
)
def test_a_refusal_is_the_authors_unless_the_caller_speaks_another_language(script, line):
    assert script.refusal(Action("sell", {"item": "ale"}), SELL, Obstacle(argument="item")) == line


@pytest.mark.parametrize(
    ("newest_first", "language"),
    [
        (["Abre la puerta, por favor."], "es"),
        (["Garcia", "¿Cuánto cuesta el vino?"], "es"),
        (["Open the door, please.", "¿Cuánto cuesta el vino?"], "en"),
        (["a double shot americano espresso", "12", ""], "en"),
    ],
)
def test_the_language_changes_only_on_a_text_that_leaves_no_doubt(newest_first, language):
    assert identify(newest_first, "en") == language
