"""An inn, and a game that owns its gold."""

import asyncio

from tests.support.line import PLAIN

PRICES = {"ale": 3, "mead": 5, "bread": 1, "wine": 20}
STOCK = [{"name": name, "price": price} for name, price in PRICES.items()]
SELL = {
    "parameters": {
        "properties": {"item": {"enum_from": "$.stock[?@.price <= $.gold].name"}},
        "required": ["item"],
    },
    "say": "One {item}.",
    "undo": "No {item}, then.",
    "unavailable": "No {item} for you.",
}
PAYING = {"gold": "= state.gold - state.stock.filter(w, w.name == args.item)[0].price"}


def inn(gold=12, **sell):
    state = {"gold": gold, "stock": STOCK}
    return PLAIN | {"state": state, "max_actions": 4, "actions": {"sell": SELL | sell}}


def calls(*items):
    return "; ".join(f'sell(item="{item}")' for item in items)


async def tell(line, label, text=None):
    """A typed turn that the reader gives this label. Returns what was said in all after it."""
    before, line.stack.llm.answer = len(line.seen("reply.done")), {"label": label, "reply": "Hm."}
    await line.send("text", text=text or f"Well, {label}, 2 or 3 or 4")
    await asyncio.sleep(15)
    return " ".join(line.values("reply.done", "text")[before:])


def sent(line):
    """Each action's item, with a minus if it is an undo."""
    own = (each for each in line.events if each["type"] in ("action", "action.undo"))
    return " ".join("-" * (each["type"] != "action") + each["args"]["item"] for each in own)


class Game:
    """Answers each action after `delay`, with a result or else only with the new state."""

    def __init__(self, line, delay=0.1, *, by_result=True, refuses=()):
        self.gold, self.refuses = line.session.game.state["gold"], refuses
        self._line, self._delay, self._by_result = line, delay, by_result
        line.on_event = self._hear

    def _hear(self, event):
        if event["type"] in ("action", "action.undo"):
            self._line.session.tasks.spawn(self._answer(event))

    async def _answer(self, event):
        await asyncio.sleep(self._delay)
        item, sign = event["args"]["item"], 1 if event["type"] == "action" else -1
        if "-" * (sign < 0) + item in self.refuses:
            return await self._line.send("action.result", id=event["id"], ok=False)
        refund = PRICES[event["amended_args"]["item"]] if event.get("amends") else 0
        self.gold += refund - sign * PRICES[item]
        answer = {"type": "action.result", "id": event["id"]} if self._by_result else {}
        return await self._line.send(**{"type": "state.patch"} | answer, patch={"gold": self.gold})
