"""Seeded messages that are nearly right, or not at all."""

import json

ODD = [
    None, True, 0, -1, 2**70, 1e308, 0.5, "", " ", "x" * 5000, "\x00", "<|im_end|>", "\u202e😀",
    "$..*", "../..", [], {}, [[]] * 50, {"": None}, {"a": {"b": [1, None]}}, {"rate": 1},
    {"instructions": 5}, {"type": "object"}, {"$ref": "#"}, {"token": "x", "seq": -1},
]  # fmt: skip


def mutated(chance, value):
    """One part of a JSON value replaced or left out."""
    if isinstance(value, dict) and value and chance.random() < 0.85:
        key = chance.choice(sorted(value))
        if chance.random() < 0.15:
            return {k: v for k, v in value.items() if k != key}
        return value | {key: mutated(chance, value[key])}
    if isinstance(value, list) and value and chance.random() < 0.85:
        return [mutated(chance, value[0]), *value[1:]]
    return chance.choice(ODD)


def frames(chance, examples, count, pack=json.dumps):
    for _ in range(count):
        message, kind = mutated(chance, chance.choice(examples)), chance.random()
        try:
            frame = pack(message)
        except OverflowError:
            frame = pack({})
        if kind < 0.1:
            frame = frame[: chance.randrange(len(frame))]
        elif kind < 0.15:
            frame = chance.randbytes(chance.randrange(200))
        elif kind < 0.16:
            frame = chance.choice(
                ["[" * 20_000, b"\x91" * 20_000, b"\xdd\xff\xff\xff\xff", '"\\ud800"']
            )
        yield frame
