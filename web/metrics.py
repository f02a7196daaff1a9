"""What `/metrics` reports. No label holds anything that a client chose."""

from __future__ import annotations

import asyncio
from collections.abc import Callable

import prometheus_client as prometheus

from agent.engines.base import Threaded
from agent.stack import Stack
from sessions.load import LoadGate
from sessions.protocol import events

BUCKETS_S = (0.025, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.65, 0.8, 1, 1.5, 2, 3, 5, 10)


class Metrics:
    def __init__(self, sessions: Callable[[], int]) -> None:
        self._registry = own = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=own)

        def counter(name: str, about: str, *labels: str) -> prometheus.Counter:
            return prometheus.Counter(name, about, labels, "antiphon", registry=own)

        def gauge(name: str, about: str, *labels: str) -> prometheus.Gauge:
            return prometheus.Gauge(name, about, labels, "antiphon", registry=own)

        self.errors = counter("errors", "Errors told to clients", "code")
        self.engine_up = gauge("engine_up", "Whether a role's engine is answering", "role")
        self._opened = counter("sessions_opened", "Calls opened", "resumed")
        self._replies = counter("replies", "Replies ended", "status")
        self._actions = counter("actions", "Actions sent")
        self._queues = gauge("queue_depth", "Jobs waiting for a model in this process", "role")
        self._load = gauge("load", "Calls that talk, as a share of those that can be served")
        self._places = gauge("places", "How many calls may talk at once")
        self._stages = prometheus.Histogram(
            "stage_seconds",
            "A reply's stages",
            ["stage"],
            "antiphon",
            registry=own,
            buckets=BUCKETS_S,
        )
        gauge("sessions", "Calls in progress").set_function(sessions)
        gauge("tasks", "Tasks on the event loop").set_function(lambda: len(asyncio.all_tasks()))

    def watch(self, stack: Stack, gate: LoadGate) -> None:
        self._load.set_function(lambda: gate.load)
        self._places.set_function(lambda: gate.places)
        for role, engine in stack.engines.items():
            if isinstance(engine, Threaded):
                self._queues.labels(role).set_function(engine.worker.queue_depth)

    def observe(self, event: events.Event) -> None:
        match event:
            case events.Ready():
                self._opened.labels(str(event.resumed).lower()).inc()
            case events.ActionSent():
                self._actions.inc()
            case events.Error(fatal=False):  # a fatal one is counted as its connection closes
                self.errors.labels(event.code).inc()
            case events.ReplyDone():
                self._replies.labels(event.status).inc()
                for stage, ms in event.timings.items():
                    self._stages.labels(stage).observe(ms / 1000)

    def render(self) -> bytes:
        return prometheus.generate_latest(self._registry)
