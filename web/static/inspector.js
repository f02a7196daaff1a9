// Shows why a reply came out as it did, from its `reply.trace`, and turns it into a case.

import { state, update } from "./store.js";
import { $, element, timingRows } from "./view.js";

const MAX_KEPT = 50; // they are stored with the tab
const STEPS = { fast_path: "fast path", reader: "reader", check: "check", review: "review" };

export class Inspector {
  #shown;

  constructor() {
    $("captions").addEventListener("click", ({ target }) => this.#show(target.closest("li")?.id));
    $("captions").addEventListener("keydown", ({ key, target }) => key === "Enter" && this.#show(target.id));
    $("make-case").onclick = () => this.#makeCase();
    // After the captions have been drawn.
    queueMicrotask(() => {
      state.replies.forEach(({ trace }) => offer(trace.reply_id));
      this.#show(state.replies.at(-1)?.trace.reply_id);
    });
  }

  follow(call) {
    const actions = new Map();
    const answersTurn = new Set();
    call.on("reply.started", ({ reply_id, turn_id }) => turn_id && answersTurn.add(reply_id));
    call.on("action", ({ reply_id, name, args }) => {
      actions.set(reply_id, [...(actions.get(reply_id) ?? []), { name, args }]);
    });
    call.on("reply.trace", (trace) => {
      const id = trace.reply_id;
      const reply = { trace, isTurn: answersTurn.delete(id), actions: actions.get(id) ?? [], session: call.ready.session_id };
      actions.delete(id);
      update({ replies: [...state.replies, reply].slice(-MAX_KEPT) });
      offer(id);
      this.#show(id);
    });
  }

  #show(id) {
    const reply = state.replies.find(({ trace }) => trace.reply_id === id);
    if (!reply) return;
    this.#shown = reply;
    $("captions").querySelector(".inspected")?.classList.remove("inspected");
    $(id)?.classList.add("inspected");
    const { heard, steps, candidates, knowledge, memories, dropped, prompt, timings } = reply.trace;
    const messages = prompt.map(({ role, content }) => `${role}: ${content}`).join("\n\n");
    $("trace").replaceChildren(
      ...part("Heard", heard ? [[heard]] : []),
      ...part("Steps", Object.entries(STEPS).flatMap(([key, title]) => (steps[key] ?? []).map((text) => [text, title]))),
      ...part("Actions considered", candidates.map((c) => [`${c.score.toFixed(2)} ${c.name}`, c.ruled_out])),
      ...part("Lore", knowledge.map(({ text, title }) => [text, title])),
      ...part("Memories", memories.map(({ text, kind }) => [text, kind])),
      ...part("Not said", dropped.map(({ text, why }) => [text, why])),
      messages
        ? element("details", {}, element("summary", {}, "Prompt"), element("pre", {}, messages))
        : element("p", { className: "hint" }, "A set line: the model wrote none of it."),
    );
    $("timings").replaceChildren(...timingRows(timings));
    $("make-case").hidden = !reply.isTurn;
    $("case").hidden = true;
  }

  /** One line of a YAML list. The turn before is in it too, unless this one is a plain order. */
  #makeCase() {
    const { trace, session } = this.#shown;
    const before = state.replies
      .slice(0, state.replies.indexOf(this.#shown))
      .findLast((each) => each.isTurn && each.session === session && each.trace.character === trace.character);
    const leans = before && !trace.steps.fast_path?.length;
    const turns = leans ? [before, this.#shown] : [this.#shown];
    const made = {
      text: turns.map((turn) => turn.trace.heard),
      character: trace.character ?? undefined,
      state: turns[0].trace.state,
      actions: turns.flatMap((turn) => turn.actions),
      says: [],
      never_says: [],
    };
    $("case").value = `- ${JSON.stringify(made)}\n`;
    $("case").hidden = false;
    $("case").select();
    navigator.clipboard?.writeText($("case").value).catch(() => {}); // it is selected in any case
  }
}

function offer(id) {
  if ($(id)) Object.assign($(id), { tabIndex: 0, title: "Inspect this reply" });
}

function part(title, rows) {
  if (!rows.length) return [];
  const items = rows.map(([text, note]) =>
    element("li", {}, text, " ", element("span", { className: "hint" }, note ?? "")),
  );
  return [element("h3", {}, title), element("ul", {}, ...items)];
}
