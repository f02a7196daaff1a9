from hypothesis import given
from hypothesis import strategies as st

from agent.characters.rules.moves import Action
from agent.conversation.history import (
    ActionCall,
    ActionResult,
    CallerTurn,
    CharacterTurn,
    GameEvent,
)
from sessions.persistence.snapshot import SavedCharacter

texts = st.text(min_size=1, max_size=9) | st.just("(an aside)")
actions = st.builds(Action, texts, st.dictionaries(texts, st.integers(-9, 9) | texts, max_size=2))
entries = (
    st.builds(CallerTurn, texts)
    | st.builds(GameEvent, texts)
    | st.builds(ActionResult, texts, st.none() | st.booleans(), st.none() | texts)
    | st.builds(ActionCall, actions)
    | st.builds(CharacterTurn, texts, unfinished=st.none() | actions)
)


@given(st.lists(entries, max_size=8))
def test_every_kind_of_entry_comes_back_as_it_was_saved(history):
    saved = SavedCharacter(name=None, greeted=False, history=history)
    assert list(SavedCharacter.model_validate_json(saved.model_dump_json()).history) == history
