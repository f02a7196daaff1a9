"""The client's playback as the server can know it. Sent audio is not yet heard audio."""

from __future__ import annotations

import math

from agent.replies.reply import Clause


class Playback:
    def __init__(self) -> None:
        self.sent_ms = 0.0
        self._runs_out_at = 0.0
        self._reported: tuple[float, float] | None = None
        self._clauses: list[tuple[float, Clause]] = []
        self._paused_at = math.inf

    def pause(self, now: float) -> None:
        self._paused_at = now

    def resume(self, now: float) -> None:
        lost, self._paused_at = now - self._paused_at, math.inf
        self._runs_out_at += lost
        if self._reported:
            self._reported = (self._reported[0], self._reported[1] + lost)

    def begin_clause(self, clause: Clause) -> None:
        self._clauses.append((self.sent_ms, clause))

    def add(self, ms: float, now: float) -> None:
        self.sent_ms += ms
        self._runs_out_at = max(self._runs_out_at, min(now, self._paused_at)) + ms / 1000

    def report(self, ms: float, now: float) -> None:
        """The client says that it has played this much."""
        self._reported = (ms, min(now, self._paused_at))

    def buffered_ms(self, now: float) -> float:
        return max(0.0, (self._runs_out_at - min(now, self._paused_at)) * 1000)

    def heard_ms(self, now: float) -> float:
        if self._reported is None:
            return self.sent_ms - self.buffered_ms(now)
        ms, at = self._reported
        return min(self.sent_ms, ms + (min(now, self._paused_at) - at) * 1000)

    @property
    def last_clauses(self) -> list[str]:
        return [clause.text for _, clause in self._clauses[-2:]]

    def text_until(self, ms: float) -> str:
        """The words at least half spoken by then."""
        heard = []
        for start_ms, clause in self._clauses:
            end = 0
            for word in clause.timing.words:
                if start_ms + 500 * (word.start + word.end) <= ms:
                    end = clause.text.find(word.text, end) + len(word.text)
            heard.append(clause.text[:end])
        return " ".join(filter(None, heard))

    @property
    def text(self) -> str:
        return " ".join(clause.text for _, clause in self._clauses)
