"""YAML, JSON and TOML files as people save them."""

from __future__ import annotations

import codecs
import json
import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

MAX_FILE_BYTES = 4 << 20
MAX_YAML_ALIASES = 100
JSON_HINT = "JSON needs double quotes, and allows no comment and no last comma"


# Web pages indent and space with these, and YAML takes them for letters.
_ODD_SPACE = "\u00a0\u2002-\u200a\u202f\u3000"
_STRUCTURE = re.compile(rf"(?m)^[- {_ODD_SPACE}]*(?:[^\s:]+:[ {_ODD_SPACE}]+)?")
_HINTS = {
    "mapping values are not allowed": "Put text that has ': ' in quotes, or check the indentation",
    "'\\t'": "Indent with spaces, not tabs",
    "'`'": "Remove the ``` lines that came with a copy, or put this text in quotes",
    "cannot start any token": "Put this text in quotes",
    "unhashable key": "Put text that starts with { or [ in quotes",
    "undefined alias": "Put text that starts with * in quotes",
    "quoted scalar": "Close the quote, and write a backslash or a quote inside it twice",
    "flow": "Close the bracket, and put each item that has punctuation in quotes",
    "block": "Check the indentation, and put the whole of a text in quotes or none of it",
}


class Unreadable(ValueError):
    def __init__(self, line: int, cause: str, hint: str = "") -> None:
        super().__init__(f"line {line}: {cause}. {hint}".rstrip(". "))
        self.line, self.cause, self.hint = line, cause, hint


class _Loader(yaml.SafeLoader):
    """Scalars as in JSON, so `no`, `off`, `12:30` and `2024-01-01` stay text."""

    def scan_plain(self) -> Any:
        """YAML 1.2 allows a question mark inside brackets, and PyYAML does not."""
        peek = self.peek
        self.peek = lambda index=0: peek(index).replace("?", "x")  # type: ignore[method-assign]
        try:
            return super().scan_plain()
        finally:
            del self.peek

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                if key.value in seen:
                    line = key.start_mark.line + 1
                    raise Unreadable(line, f"{key.value!r} is given twice", "Remove one")
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)


_Loader.yaml_implicit_resolvers = {}
for _tag, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9]\d*)",
    "float": r"[-+]?((0|[1-9]\d*)?\.\d+([eE][-+]?\d+)?|\d+[eE][-+]?\d+)",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(
        f"tag:yaml.org,2002:{_tag}", re.compile(f"^(?:{_pattern})$"), None
    )


def read_text(path: Path) -> str:
    """Raises `ValueError` with the cause, which does not name the file."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise ValueError(error.strerror) from None
    if len(data) > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES} bytes")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Unreadable(line, "it is not UTF-8", "Save the file as UTF-8") from None
    if "\0" in text:  # UTF-16 with no BOM, or no text at all
        line = text.count("\n", 0, text.index("\0")) + 1
        raise Unreadable(line, "it is not UTF-8", "Save the file as UTF-8")
    return text


def read_document(path: Path) -> Any:
    """Parse by file name, as YAML by default. Raises `ValueError` like `read_text`."""
    text = read_text(path)
    try:
        if path.suffix.lower() == ".json":
            return json.loads(text)
        if path.suffix.lower() == ".toml":
            return tomllib.loads(text)
        text = _with_plain_spaces(text)
        tokens = yaml.scan(text, _Loader)
        if sum(isinstance(token, yaml.AliasToken) for token in tokens) > MAX_YAML_ALIASES:
            raise ValueError(f"it has over {MAX_YAML_ALIASES} aliases")
        return yaml.load(text, _Loader)
    except json.JSONDecodeError as error:
        raise Unreadable(error.lineno, error.msg, JSON_HINT) from None
    except yaml.MarkedYAMLError as error:
        raise _explained(error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise Unreadable(line, "it has a control character", "Remove it") from None
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def line_of(path: Path, place: Sequence[Any]) -> int:
    """Of the last of these keys and positions that a readable file has."""
    try:
        node = yaml.compose(_with_plain_spaces(read_text(path)).expandtabs(), _Loader)
    except yaml.YAMLError:  # JSON that YAML does not read
        return 1
    line = 0
    for step in place:
        if isinstance(node, yaml.SequenceNode):
            children = {n: (child, child) for n, child in enumerate(node.value)}
        elif isinstance(node, yaml.MappingNode):
            children = {str(key.value): (key, child) for key, child in node.value}  # type: ignore[misc]
        else:
            break
        if step in children:
            marked, node = children[step]
            line = marked.start_mark.line
    return line + 1


def _with_plain_spaces(text: str) -> str:
    return _STRUCTURE.sub(lambda match: re.sub(f"[{_ODD_SPACE}]", " ", match[0]), text)


def _explained(error: yaml.MarkedYAMLError) -> Unreadable:
    cause = ", ".join(filter(None, [error.context, error.problem]))
    is_unclosed = any(word in (error.context or "") for word in ("flow", "quoted", "simple key"))
    mark = (is_unclosed and error.context_mark) or error.problem_mark
    hint = next((hint for sign, hint in _HINTS.items() if sign in cause), "")
    return Unreadable(mark.line + 1 if mark else 1, cause, hint)
