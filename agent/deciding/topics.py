"""How the reader is shown topics, and which one a turn brings up."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import chain, zip_longest

from agent.characters.files.story import Topic
from agent.conversation.context import Context
from agent.deciding.labels import label_text, one_line, tag
from agent.deciding.plan import Kind, Label
from agent.text.clauses import ends_question
from agent.text.names import without_calling
from agent.text.words import folded_words

Topics = Mapping[str, Topic]

LEAST_CONFIDENCE = 0.5
EXAMPLES = (50, 3, 2, 1)  # of each. Each is tried in turn until they fit
MAX_NOTE_CHARS = 80
HEADING = (
    "Topics. A label ends with the #topic that the player's line is about. "
    "If it is none of these, it gets a new name."
)


def topics_of(context: Context) -> Topics:
    """Of all in the scene. Those who share a name are taken to mean the same by it."""
    topics: dict[str, Topic] = {}
    for name, own in (item for _, r in context.everyone for item in r.character.topics.items()):
        if (first := topics.setdefault(name, own)) is not own:
            description = " ".join(dict.fromkeys([first.description, own.description]))
            examples = list(dict.fromkeys([*first.examples, *own.examples]))
            is_new = own.description not in first.description
            topics[name] = first.model_copy(
                update={
                    "examples": examples,
                    "description": description if is_new else first.description,
                }
            )
    return topics


def fitted(topics: Topics, room: int) -> str:
    """Empty if they do not fit."""
    entries = [f"- {_entry(name, topic)}" for name, topic in topics.items()]
    for most in EXAMPLES if topics and sum(map(len, entries)) < room else ():
        text = "\n".join([*entries, "Examples:", *_examples(topics, most)])
        if len(text) <= room:
            return text
    return ""


def note(topics: Topics) -> str:
    """For the few that are nearest to a turn."""
    entries = (_entry(name, topic)[:MAX_NOTE_CHARS] for name, topic in topics.items())
    return f"(Topics: {' '.join(entries)})"


def plain_topic(context: Context) -> Label | None:
    """For a turn that is just one of a topic's examples, and so needs no model."""
    names = [name for _, rules in context.everyone for name in rules.character.names]
    text = without_calling(context.trigger.text, names).casefold().strip(" .!?")
    if not context.trigger.from_caller or context.pending:
        return None
    everyones = (item for _, rules in context.everyone for item in rules.character.topics.items())
    found = {n for n, t in everyones if any(text == e.casefold().strip(".!?") for e in t.examples)}
    return _label(context.trigger.text, found.pop()) if len(found) == 1 else None


def brought_up(label: Label, topics: Topics) -> str | None:
    """For an order, the reader may write the topic as if it were an action."""
    names = [label.topic or ""] * (label.topic_confidence >= LEAST_CONFIDENCE)
    names += [
        call.name for call in label.calls[:1] if label.kind is Kind.REQUEST and not call.values
    ]
    return next((own for name in names for own in topics if tag(own) == tag(name)), None)


def _entry(name: str, topic: Topic) -> str:
    about = topic.description or " ".join(topic.examples[:1]) or " ".join(folded_words(name))
    return f"{tag(name)}: {one_line(about)}"


def _examples(topics: Topics, most: int) -> Iterator[str]:
    own = [[(text, name) for text in topic.examples[:most]] for name, topic in topics.items()]
    for text, name in filter(None, chain(*zip_longest(*own))):
        yield f"Player: {one_line(text)}\n=> {label_text(_label(text, name))}"


def _label(text: str, name: str) -> Label:
    return Label(Kind.QUESTION if ends_question(text) else Kind.REMARK, topic=name)
