"""Which turns need no model."""

import pytest

from agent.characters.rules.moves import Action
from tests.agent.deciding.trial import SHOP, SMITHY, TAVERN, agent_with, needing, plan, sell

WARES = needing(item={"enum": ["lamp", "rope"]})
POLISHER = agent_with(
    sell={"examples": ["I'll take the rope."]} | WARES,
    polish={"examples": ["Polish the lamp."]} | WARES,
)


@pytest.mark.parametrize(
    ("agent", "text", "actions"),
    [
        (TAVERN, "Two ales and some bread, please.", sell("ale", "ale", "bread")),
        (TAVERN, "Could I have a mead, please?", sell("mead")),
        (TAVERN, "Open the door and bring me a mead.", (Action("open_door", {}), *sell("mead"))),
        (SHOP, "I'd like the creme brulee", sell("crème brûlée")),
        (SHOP, "Give me the iron sord.", sell("iron sword")),
        (SMITHY, "I'll take a red potion.", (Action("sell", {"item": "red potion", "count": 1}),)),
        (
            SMITHY,
            "I'll take two red potions and a blue potion.",
            tuple(
                Action("sell", {"item": f"{colour} potion", "count": count})
                for colour, count in (("red", 2), ("blue", 1))
            ),
        ),
    ],
)
def test_a_plain_request_takes_none_of_the_models_time(agent, text, actions):
    made = plan(agent, text)
    assert made.actions == actions and made.steps["fast_path"]


@pytest.mark.parametrize(
    "text",
    [
        "How much is the mead?",
        "And the mead?",
        "The mead.",
        "Is the door open?",
        "Don't open the door.",
        "An ale, please. No, don't.",
        "Open the door, uh, never mind.",
        "Open the door at six tomorrow morning.",
        "No, the mead.",
        "I have an ale.",
        "I had an ale yesterday.",
        "My name is Ada.",
        "",
        "?!",
    ],
)
def test_words_that_are_left_over_go_to_the_reader(text):
    made = plan(TAVERN, (text, "chat"))
    assert not (made.actions or made.unfinished or made.steps["fast_path"])


@pytest.mark.parametrize("text", ["Now the rope.", "The rope, please."])
def test_a_value_alone_may_go_on_with_any_action_that_takes_it(text):
    made = plan(POLISHER, "Polish the lamp.", (text, 'now polish(item="rope")'))
    assert made.actions == (Action("polish", {"item": "rope"}),)


def test_a_wish_is_not_taken_for_an_action_that_only_mentions_orders():
    drinks = needing(drink={"enum": ["latte"]})
    agent = agent_with(cancel_order={"description": "Cancel an order."} | drinks)
    assert not plan(agent, ("I'd like a latte.", "now order_drink()")).actions
    agent = agent_with(cancel_order=drinks, order_drink=drinks)
    assert plan(agent, "I'd like a latte.").actions == (Action("order_drink", {"drink": "latte"}),)


def test_any_words_may_be_the_answer_to_a_question():
    agent = agent_with(note=needing(text={"type": "string"}), open_door={})
    turns = (
        ("Take a note.", "now note(text=?)"),
        ("Open the door.", 'now note(text="Open the door")'),
    )
    assert plan(agent, *turns).actions == (Action("note", {"text": "Open the door"}),)
