// The conversation so far, as part of the state.

import { state, update } from "./store.js";

const MAX_CAPTIONS = 200;

/** Changes or adds one. Without text it goes. */
export function caption(id, changes) {
  const has = state.captions.some((each) => each.id === id);
  const captions = has ? state.captions : [...state.captions, { id }];
  const changed = captions.map((each) => (each.id === id ? { ...each, ...changes } : each));
  update({ captions: changed.filter(({ text }) => text).slice(-MAX_CAPTIONS) });
}

export const newId = () => `line-${crypto.getRandomValues(new Uint32Array(2)).join("-")}`;

export const waiting = () => state.captions.filter(({ status }) => status === "waiting");

/** Messages that still wait belong to the new one. */
export function markNewConversation() {
  const earlier = state.captions.filter(({ status }) => status !== "waiting");
  if (!earlier.length || earlier.at(-1).who === "mark") return;
  update({ captions: [...earlier, { id: newId(), who: "mark", text: "New conversation" }, ...waiting()] });
}

export function followCaptions(call) {
  call.on("transcript", ({ turn_id, ref, text, final }) =>
    caption(ref ?? turn_id, { who: "caller", text, status: final ? "" : "partial" }),
  );
  let character = null;
  call.on("reply.started", (reply) => ({ character } = reply));
  call.on("reply.text", ({ reply_id, text }) => {
    const before = state.captions.find(({ id }) => id === reply_id)?.text ?? "";
    caption(reply_id, { who: "agent", character, text: `${before} ${text}`.trim() });
  });
  call.on("reply.done", ({ reply_id, status, text }) => caption(reply_id, { who: "agent", text, status }));
  call.on("reconnecting", () =>
    state.captions.filter(({ status }) => status === "partial").forEach(({ id }) => caption(id, { status: "not heard" })),
  );
  call.on("error", ({ ref }) => {
    if (waiting().some(({ id }) => id === ref)) caption(ref, { status: "not sent" });
  });
}
