import pytest

from agent.engines.asr.whisper import repeats_itself


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open the door, please. Open the door, please.", True),
        ("Two ales and some bread. Two ales", True),
        ("Öffne die Tür! öffne die Tür.", True),
        ("I never use it, he said. It is a way to get money. Is a way to get money.", True),
        ("Go up the hill to the mill, up the hill to the mill, and wait there.", True),
        ("No, no.", False),
        ("An ale for me and an ale for her.", False),
        ("A little bit of milk and a little bit of sugar.", False),
        ("", False),
    ],
)
def test_a_transcript_that_repeats_a_passage_is_doubted(text, expected):
    assert repeats_itself(text) == expected
