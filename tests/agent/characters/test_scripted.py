import pytest

from agent.characters.definition import PLACEHOLDER, ActionDefinition
from agent.characters.rules import Obstacle
from agent.characters.scripted import DEFAULTS, Line, Script
from agent.text.languages import identify

SELL = ActionDefinition(
    parameters={"properties": {"item": {"type": "string"}}}, unavailable="No {item} today."
)


@pytest.mark.parametrize("language", DEFAULTS)
def test_a_default_line_has_the_placeholders_of_the_english_one(language):
    for key, line in DEFAULTS[language].items():
        assert PLACEHOLDER.findall(line) == PLACEHOLDER.findall(DEFAULTS["en"][key])


@pytest.mark.parametrize(
    ("script", "line"),
    [
        (Script("en", "en"), Line("No ale today.", "en")),
        (Script("de", None), Line("No ale today.", None)),
        (Script("de", "en"), Line("Tut mir leid, ale ist gerade nicht verfügbar.", "de")),
        (Script("fi", "en"), Line("No ale today.", "en")),  # for the model to translate
    ],
)
def test_a_refusal_is_the_authors_unless_the_caller_speaks_another_language(script, line):
    assert script.refusal(SELL, {"item": "ale"}, Obstacle(argument="item")) == line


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
