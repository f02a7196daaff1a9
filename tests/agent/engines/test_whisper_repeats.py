import pytest

from agent.engines.asr.whisper import starts_over


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Open the door, please. Open the door, please.", True),
        ("Two ales and some bread. Two ales", True),
        ("Öffne die Tür! öffne die Tür.", True),
        ("No, no.", False),
        ("An ale for me and an ale for her.", False),
        ("", False),
    ],
)
def test_a_transcript_that_ends_on_its_opening_is_doubted(text, expected):
    assert starts_over(text) == expected
