"""Random orders, results, failures, delays, patches, undos, drops and resumes."""

import asyncio
import random

import pytest

from agent.runtime.tasks import now
from tests.support.inn import PAYING, PRICES, calls, inn
from tests.support.line import dial
from tests.support.virtual_time import on_virtual_clock

GOLD = 14


class Game:
    """Answers in order, within 3 s. It pays unless the agent's `set` does."""

    def __init__(self, line, chance, *, pays):
        self.gold, self.standing, self.seen, self.results = GOLD, {}, set(), []
        self.line, self._chance, self._pays = line, chance, pays
        self._queue = asyncio.Queue()
        line.on_event = self._hear

    def _hear(self, event):
        if event["type"] in ("action", "action.undo"):
            assert (event["type"], event["id"]) not in self.seen
            self.seen.add((event["type"], event["id"]))
            self._queue.put_nowait((now() + self._chance.choice([0, 0.2, 0.7, 2.9]), event))

    async def run(self):
        while True:
            due, event = await self._queue.get()
            await asyncio.sleep(due - now())
            gone = event["id"] if event["type"] == "action.undo" else event["amends"]
            assert gone is None or gone in self.standing
            result = {"id": event["id"], "ok": self._chance.random() < 0.8}
            if result["ok"]:
                self.gold += self.standing.pop(gone, 0)
                if event["type"] == "action":
                    self.standing[event["id"]] = PRICES[event["args"]["item"]]
                    self.gold -= self.standing[event["id"]]
                assert self.gold >= 0
            self.results.append(result)
            is_patched = self._pays and result["ok"]
            patch = {"gold": self.gold} if is_patched else None
            await self.line.send("action.result", **result, patch=patch)

    async def resume(self):
        """As the bundled clients do it."""
        await self.line.resume(state=inn(self.gold)["state"] if self._pays else None)
        for result in self.results[-20:]:
            await self.line.send("action.result", **result)


def label(chance):
    items = chance.choices(list(PRICES), k=chance.randint(1, 2))
    counted = f"{calls(items[0])} x{chance.randint(1, 3)}"
    orders = [f"now {calls(*items)}", f"now {counted}", f"instead {calls(items[0])}"]
    return chance.choice([*orders, f"instead {counted}", "cancel", f"cancel {calls(items[0])}"])


@pytest.mark.parametrize("pays", [True, False])
@on_virtual_clock
async def test_gold_is_conserved_nothing_is_sent_twice_and_only_what_stands_is_undone(pays):
    kinds = set()
    for seed in range(25):
        chance = random.Random(seed)
        async with dial(inn(GOLD, set={} if pays else PAYING), audio_out=None) as line:
            game = Game(line, chance, pays=pays)
            running = asyncio.create_task(game.run())
            for step in range(30):
                roll = chance.random()
                if roll < 0.6:
                    line.stack.llm.answer = {"label": (said := label(chance)), "reply": "Hm."}
                    await line.send("text", text=f"Well, {said}")
                elif roll < 0.8:
                    await line.send("state.patch", patch={"clock": step})
                elif roll < 0.9:
                    await game.resume()
                else:
                    await line.send("reply.cancel")
                await asyncio.sleep(chance.choice([0.01, 0.1, 0.6, 2, 5]))
                assert line.session.game.state["gold"] >= 0, seed
            await asyncio.sleep(60)
            assert not running.done(), (seed, running.exception())
            running.cancel()
            standing = {each.id for each in line.session.characters.records if each.stands}
            assert standing == game.standing.keys() and not line.seen("error"), seed
            assert line.session.game.state["gold"] == GOLD - sum(game.standing.values()), seed
            kinds |= {each.status for each in line.session.characters.records}
    assert kinds == {"succeeded", "failed", "corrected", "undone"}
