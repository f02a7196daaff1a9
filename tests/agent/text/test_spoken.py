import pytest
from hypothesis import given
from hypothesis import strategies as st
from piper.phonemize_espeak import EspeakPhonemizer

from agent.text import lipsync
from agent.text.clauses import clauses_of
from agent.text.spoken import as_spoken
from tests.support.line import PLAIN, dial
from tests.support.virtual_time import on_virtual_clock

ENGLISH = {
    "That is $4.50.": "That is four dollars fifty.",
    "$1, $0.99 or £1,200?": "one dollar, ninety-nine cents or one thousand two hundred pounds?",
    "€2.5m, or $5-10": "two point five million euros, or five to ten dollars",
    "It shuts at 9:00.": "It shuts at nine o'clock.",
    "At 9:05 or 14:30": "At nine oh five or two thirty P-M",
    "Open 9am-5:30 p.m.": "Open nine A-M to five thirty P-M.",
    "Due 2026-03-05": "Due March fifth, twenty twenty-six",
    "On March 5, 1999.": "On March fifth, nineteen ninety-nine.",
    "By 21 June": "By the twenty-first of June",
    "12/25/2026": "December twenty-fifth, twenty twenty-six",
    "In 1805, not the 1980s": "In eighteen oh-five, not the nineteen eighties",
    "The 22nd door": "The twenty-second door",
    "1 kg at 20°C": "one kilogram at twenty degrees Celsius",
    "5-10 km, 50%": "five to ten kilometers, fifty percent",
    "Take 3-5 or 2½ or 3/4": "Take three to five or two and a half or three quarters",
    "Dial 555-0199": "Dial five five five, zero one nine nine",
    "Dr. Voss of St. Ives, on Mill St.": "Doctor Voss of Saint Ives, on Mill Street",
    "Henry VIII read Chapter IV": "Henry the eighth read Chapter four",
    "King Olaf V": "King Olaf the fifth",
    "Room No. 7 has potion x3": "Room number seven has potion times three",
    "Take the **red** key 🔑": "Take the red key",
    "May I? Then I pay 1500 gold, 24/7.": "May I? Then I pay 1500 gold, 24/7.",
}  # fmt: skip


def said(text, language="en"):
    return " ".join(as_spoken(each, language).text for each in clauses_of(text, verbatim=True))


@pytest.mark.parametrize("written", ENGLISH)
def test_english_is_said_as_people_say_it(written):
    assert said(written) == ENGLISH[written]


@pytest.mark.parametrize(
    ("language", "written", "spoken"),
    [
        ("de", "4,50 € um 9:00 Uhr", "vier Euro fünfzig um neun Uhr"),
        (
            "de",
            "am 3.5.2026 für 1 km",
            "am dritten Mai, zweitausendsechsundzwanzig für ein Kilometer",
        ),
        ("es", "Son $2 a las 9:30", "Son dos dólares a las nueve y treinta"),
        ("fr", "Louis XIV à 9h30", "Louis quatorze à neuf heures trente"),
    ],
)
def test_another_language_has_its_own_words(language, written, spoken):
    assert said(written, language) == spoken


@pytest.mark.parametrize(
    ("written", "phonemes"),
    [("$4.50", "fɔːɹ dɑːlɚz fɪfti"), ("9:00", "naɪn əklɑːk"), ("at 7 am", "æt sɛvən eɪɛm")],
)
def test_the_phonemes_are_right(written, phonemes):
    (sounds,) = EspeakPhonemizer().phonemize("en-us", said(written))
    assert "".join(sound for sound in sounds if sound not in "ˈˌ").replace("oːɹ", "ɔːɹ") == phonemes


PIECES = [*" ".join(ENGLISH).split(), *"0123456789$€:.,-/%°½ ", "٣", "Xy'rath"]


@given(
    st.lists(st.sampled_from(PIECES), max_size=12),
    st.sampled_from(["", " "]),
    st.sampled_from(["en", "de", "ja", "yue", "haw"]),
)
def test_timed_words_are_the_written_ones_in_order(pieces, joint, language):
    written = joint.join(pieces)
    spoken = as_spoken(written, language, {"xy'rath": "zye rath"})
    words = spoken.as_written(lipsync.estimated(spoken.text, 1).words)
    assert (
        "".join("".join(word.text for word in words).split()) == "".join(written.split())
        or spoken.edits
    )
    assert all(word.text in written for word in words)
    assert [word.start for word in words] == sorted(word.start for word in words)


@on_virtual_clock
async def test_captions_and_the_cut_keep_the_written_form():
    async with dial(PLAIN | {"pronunciations": {"Xy'rath": "zye rath"}}) as line:
        await line.send("event", mode="say", text="Xy’rath's ale costs $4.50 tonight only.")
        timing = await line.wait("reply.timing")
        assert (
            line.stack.tts.spoken[-1][0] == "zye rath's ale costs four dollars fifty tonight only."
        )
        words = {word["text"]: word for word in timing["words"]}
        assert list(words) == ["Xy’rath's", "ale", "costs", "$4.50", "tonight", "only."]
        await line.wait("audio", 60)
        await line.send("playback", reply_id=timing["reply_id"], ms=words["$4.50"]["end_ms"])
        await line.send("reply.cancel")
        assert (await line.wait("reply.done"))["text"] == "Xy’rath's ale costs $4.50"
