// Says why a reply came out as it did, from its `reply.trace`, and turns it into a case.

import { state, update } from "./store.js";
import { $, element, timingRows } from "./view.js";

const MAX_KEPT = 50; // they are stored with the tab
const CAUSED_HERE = ["welcome", "talk"]; // the refs of lines that this page asked for

export class Inspector {
  #shown;
  #reply = { patches: [] }; // what is known of the next reply to end
  #beforeTurn = {}; // what the player has done since the last turn

  constructor() {
    $("captions").addEventListener("click", ({ target }) => this.#show(target.closest("li")?.id));
    $("captions").addEventListener("keydown", ({ key, target }) => key === "Enter" && this.#show(target.id));
    $("make-case").onclick = () => this.#copyCases();
    // After the captions have been drawn.
    queueMicrotask(() => {
      state.replies.forEach(({ trace }) => offer(trace.reply_id));
      this.#show(state.replies.at(-1)?.trace.reply_id);
    });
  }

  /** What the game did, which a case has to do again. */
  note(key, value) {
    if (key === "patches") this.#reply.patches.push(value);
    else this.#beforeTurn[key] = value;
  }

  follow(call) {
    call.on("reply.started", ({ turn_id, ref }) => {
      const own = { isTurn: Boolean(turn_id), isAsked: CAUSED_HERE.includes(ref), session: call.ready.session_id };
      this.#reply = { ...own, ...(turn_id && this.#beforeTurn), actions: [], undone: [], topics: [], patches: [] };
      if (turn_id) this.#beforeTurn = {};
    });
    call.on("action", ({ name, args }) => this.#reply.actions?.push({ name, args }));
    call.on("action.undo", ({ name, args }) => this.#reply.undone?.push({ name, args }));
    call.on("topic", ({ name }) => this.#reply.topics?.push(name));
    call.on("reply.trace", (trace) => (this.#reply.trace = trace));
    call.on("reply.done", ({ reply_id, text, status }) => {
      if (!this.#reply.trace || !this.#reply.actions) return;
      update({ replies: [...state.replies, { ...this.#reply, text, status }].slice(-MAX_KEPT) });
      offer(reply_id);
      // A line that merely follows would hide what the player wants to know.
      if (this.#reply.isTurn || !this.#shown?.isTurn) this.#show(reply_id);
      this.#reply = { patches: [] };
    });
  }

  #show(id) {
    const reply = state.replies.find(({ trace }) => trace.reply_id === id);
    if (!reply?.undone) return;
    this.#shown = reply;
    $("captions").querySelector(".inspected")?.classList.remove("inspected");
    $(id)?.classList.add("inspected");
    const { heard, character, steps, knowledge, memories, dropped, prompt, timings } = reply.trace;
    const messages = prompt.map(({ role, content }) => `${role}: ${content}`).join("\n\n");
    const label = [...(steps.fast_path ?? []), ...(steps.reader ?? [])].join("\n");
    const who = character ?? state.name;
    $("trace").replaceChildren(
      ...part("Heard", heard ? [[heard]] : []),
      ...part("Who got the turn", who && reply.isTurn ? [[`${who}.`, steps.scene?.[0]]] : []),
      ...part("Understood", [...(steps.understood ?? []), ...(steps.topic ?? [])].map((text) => [text])),
      ...part("Done", reply.isTurn ? outcomes(reply).map((text) => [text]) : []),
      ...part("Lore", knowledge.map(({ text, title }) => [text, title])),
      ...part("Memories", memories.map(({ text, kind }) => [text, kind])),
      ...part("Not said", dropped.map(({ text, why }) => [text, why])),
      ...part("The words", [[messages ? "The model was asked for them." : "A written line: the model wrote none of it."]]),
      ...folded("The reader’s label", label),
      ...folded("Prompt", messages),
    );
    $("timings").replaceChildren(...timingRows(timings));
    $("make-case").hidden = !reply.isTurn;
    $("case").hidden = true;
  }

  /** The whole conversation so far, since any earlier turn may bear on this one. */
  #copyCases() {
    const replies = state.replies.slice(0, state.replies.indexOf(this.#shown) + 1);
    const cases = [];
    let said = [];
    for (const reply of replies.filter(({ session }) => session === this.#shown.session)) {
      if (reply.isAsked && reply.text) said.push({ text: reply.text, character: reply.trace.character });
      if (!reply.isTurn || (!reply.text && reply.status === "interrupted" && !reply.actions.length)) continue;
      cases.push(caseOf(reply, said, cases.length > 0));
      said = [];
    }
    $("case").value = cases.map((each) => `- ${JSON.stringify(each)}\n`).join("");
    $("case").hidden = false;
    $("case").select();
    navigator.clipboard?.writeText($("case").value).catch(() => {}); // it is selected in any case
  }
}

function caseOf({ trace, character, isEdited, actions, undone, topics, patches }, said, continues) {
  const unlessEmpty = (list) => (list.length ? list : undefined);
  return {
    continues: continues || undefined,
    text: trace.heard,
    actions,
    undone: undone.length,
    topics,
    character,
    said: unlessEmpty(said),
    patches: unlessEmpty(patches),
    state: isEdited || !continues ? trace.state : undefined,
  };
}

function outcomes({ trace: { steps, candidates }, actions, undone, topics, status }) {
  const refused = candidates.filter(({ score, ruled_out }) => score > 0 && ruled_out);
  const lines = [
    ...undone.map((each) => `Took back ${inWords(each)}.`),
    ...actions.map((each) => `Sent ${inWords(each)}.`),
    ...topics.map((name) => `Gave the answer to ${name}.`),
    ...refused.map(({ name, ruled_out }) => `Did not send ${name}. ${ruled_out}`),
    ...(steps.not_done ?? []),
    ...(steps.check ?? []),
  ];
  if (status !== "completed") lines.push(status === "failed" ? "The reply failed." : "The reply was cut off.");
  return lines.length ? lines : ["Nothing, since no action was asked for."];
}

function inWords({ name, args }) {
  const values = Object.entries(args).map(([key, value]) => `${key} ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return values.length ? `${name}, with ${values.join(" and ")}` : name;
}

function offer(id) {
  if ($(id)) Object.assign($(id), { tabIndex: 0, title: "Inspect this reply" });
}

function folded(title, text) {
  return text ? [element("details", {}, element("summary", {}, title), element("pre", {}, text))] : [];
}

function part(title, rows) {
  if (!rows.length) return [];
  const items = rows.map(([text, note]) =>
    element("li", {}, text, " ", element("span", { className: "hint" }, note ?? "")),
  );
  return [element("h3", {}, title), element("ul", {}, ...items)];
}
