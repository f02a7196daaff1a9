"""What every part of a session uses."""

from __future__ import annotations

from dataclasses import dataclass

from agent.runtime.tasks import TaskGroup
from sessions.load import Activity
from sessions.protocol.outbox import Outbox


@dataclass(frozen=True)
class Channel:
    id: str  # the session's
    outbox: Outbox
    tasks: TaskGroup
    activity: Activity
