import base64
import io
import json
import zipfile
import zlib

import png
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent.characters.cards.card_file import Card
from agent.characters.cards.conversion import Conversion
from agent.characters.files.definition import parse_agent
from agent.characters.files.library import load_agent
from agent.errors import NamedError
from antiphon.cli.cards import write_agent
from tests.support.line import dial
from tests.support.virtual_time import on_virtual_clock

BOOK = [
    {"keys": ["mill", "/mil+/i"], "content": "{{user}} burnt the mill.", "comment": "The mill"},
    {"keys": [], "content": "It is winter.", "constant": True},
    {"keys": ["x"], "content": "Unused.", "enabled": False},
]
DATA = {
    "name": "Zoë",
    "description": "{{Char}} owes <USER> money.{{random:a,b}}\r\nkey: value",
    "personality": "Sly",
    "scenario": None,
    "first_mes": '*She looks up.* "Back again, {{user}}," she says. "Sit."',
    "mes_example": "<START>\n{{user}}: Pay up.\n{{char}}: *shrugs* Tomorrow, {{user}}.",
    "system_prompt": "Write at length.",
    "character_book": {"entries": BOOK},
}
CARD = json.dumps({"spec": "chara_card_v3", "data": DATA}).encode()


CHUNKS = {
    b"tEXt": lambda text: text,
    b"zTXt": lambda text: b"\0" + zlib.compress(text),
    b"iTXt": lambda text: b"\0\0en\0\0" + text,
    b"iTXt packed": lambda text: b"\1\0\0\0" + zlib.compress(text),
}


def archive(card, name="card.json"):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as made:
        made.writestr(name, card)
    return out.getvalue()


def picture(kind=b"tEXt", **texts):
    plain, out = io.BytesIO(), io.BytesIO()
    png.from_array([[0]], "L").write(plain)
    *chunks, end = png.Reader(bytes=plain.getvalue()).chunks()
    added = [
        (kind[:4], k.encode() + b"\0" + CHUNKS[kind](base64.b64encode(v))) for k, v in texts.items()
    ]
    png.write_chunks(out, [*chunks, *added, end])
    return out.getvalue()


def imported(folder, data):
    (folder / "card").write_bytes(data)
    return write_agent(folder / "card", folder / "zoe.yaml"), load_agent(folder / "zoe.yaml")


@pytest.mark.parametrize(
    "data",
    [
        CARD,
        CARD.decode().encode("utf-16"),
        picture(chara=b"{}", ccv3=CARD),
        *(picture(kind, chara=CARD) for kind in CHUNKS),
        archive(CARD),
        b"\xff\xd8\xff a cover" + archive(CARD),
    ],
    ids=["json", "utf-16", "png-3", *map(bytes.decode, CHUNKS), "charx", "charx with a cover"],
)
def test_a_card_becomes_an_agent_and_what_is_left_out_is_listed(tmp_path, data):
    left_out, agent = imported(tmp_path, data)
    assert "Zoë owes {{user}} money.a\nkey: value" in agent.instructions and agent.own_name == "Zoë"
    assert agent.greeting == "Back again, {{user}}. Sit."
    assert [(each.caller, each.reply) for each in agent.samples] == [
        ("Pay up.", "Tomorrow, {{user}}.")
    ]
    assert [(each.keys, each.always) for each in agent.knowledge] == [
        (("mill",), False),
        ((), True),
    ]
    for part in ("random", "first_mes", "entry 1", "entry 3", "system_prompt"):
        assert part in str(left_out)
    with pytest.raises(NamedError, match="exists"):
        imported(tmp_path, data)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (picture(), "holds no card"),
        (picture(chara=CARD)[:-40], "damaged"),
        (picture(chara=b"[1"), "nor its JSON"),
        (b'{"data": {}}', "name"),
        (b"[" * 100_000, "nor its JSON"),
        (b" " * (5 << 20), "over"),
        (archive(b" " * (50 << 20)), "when unpacked"),
        (picture(b"zTXt", chara=b" " * (20 << 20)), "when unpacked"),
        (archive(CARD, "zoe/card.json"), "no card.json"),
        (archive(CARD)[:-30], "archive is damaged"),
        (b"RIFF\x80\0\0\0WEBPVP8 ", "WebP picture"),
        (b"%PDF-1.7\n\xe2\xe3", "not a card's PNG or CHARX"),
    ],
    ids=range(12),
)
def test_a_damaged_or_oversized_card_is_refused_with_the_cause(tmp_path, data, cause):
    with pytest.raises(NamedError, match=cause):
        imported(tmp_path, data)
    assert not (tmp_path / "zoe.yaml").exists()


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Good {{random:morning,day}}, friend.", "Good morning, friend."),
        ("{{pick::Well, well::So}}. I have {{roll:2d6}} left.", "Well, well. I have 7 left."),
        ("Elle sourit. « Entre donc ! » Elle recule.", "Entre donc !"),
        ("Sie nickt. „Komm herein“, sagt sie. „Setz dich.“", "Komm herein. Setz dich."),
        (
            'People call me "the Gull," but you may not.',
            'People call me "the Gull," but you may not.',
        ),
        ('*She waves* "Come in."', "Come in."),
        ('She smiles and says "Come in."', "Come in."),
    ],
)
def test_a_greeting_keeps_just_what_is_spoken(written, spoken):
    assert Conversion(Card(name="A", first_mes=written)).agent["greeting"] == spoken


def test_decorators_and_patterns_mean_what_they_do_in_the_card():
    entries = [
        {"content": "@@dont_activate\nA draft."},
        {"content": "@@activate\nIt is winter."},
        {"content": "Wyrms.", "keys": [r"\b(dragons?|wyrm)\b", "a.*b"], "use_regex": True},
    ]
    assert Conversion(Card(name="A", character_book={"entries": entries})).agent["knowledge"] == [
        {"text": "It is winter.", "always": True},
        {"text": "Wyrms.", "keys": ["dragon", "dragons", "wyrm"]},
    ]


@given(st.text() | st.sampled_from(["1e5", "null", "True", "a:\xa0b\n- c", "*x", "No. " * 2000]))
def test_any_text_stays_text(tmp_path_factory, text):
    book = {"entries": [{"content": text, "keys": [text], "name": text}]}
    made = Conversion(Card(name="A", description=text, first_mes=text, character_book=book))
    (file := tmp_path_factory.getbasetemp() / "any.yaml").write_text(made.as_yaml(), "utf-8")
    assert load_agent(file) == parse_agent(made.agent, "test")


@on_virtual_clock
async def test_the_player_is_never_called_by_the_placeholder():
    async with dial(Conversion(Card(**DATA)).agent, audio_out=None) as line:
        assert (await line.wait("reply.done"))["text"] == "Back again, friend. Sit."
        await line.ask("What of the mill?")
        assert "the player burnt" in line.last_prompt() and "{{" not in line.last_prompt()
