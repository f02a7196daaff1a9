// The visitor's own voice: consent, what the server keeps, and taking it back.

import { onCall } from "./connection.js";
import { playerId, problem, state, update } from "./store.js";
import { inWords } from "./words.js";

onCall((call) => {
  call.on("voice.matched", (match) => update({ match }));
  call.on("voice.enrolled", async () => {
    await refreshKept();
    update({ consent: "closed" });
  });
  call.on("error", (error) => {
    if (error.ref !== "enrol") return;
    update({ consent: "asking" });
    problem("enrol", inWords(error));
  });
  call.on("reconnecting", () => state.consent === "storing" && update({ consent: "asking" }));
});

async function mine(method, query = {}) {
  const player = playerId();
  const headers = state.token ? { Authorization: `Bearer ${state.token}` } : {};
  const search = new URLSearchParams({ ...query, ...(player && { player }) });
  const response = await fetch(`v1/voices/mine?${search}`, { method, headers }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (!response?.ok) throw answer?.error ?? { code: "cannot_connect" };
  return answer;
}

export async function refreshKept() {
  const { data } = await mine("GET").catch(() => ({ data: [] }));
  update({ kept: data });
}

export function enrol(name, agrees) {
  if (state.consent !== "asking") return;
  if (!name) return problem("enrol", "Type the name that you want to be known by.");
  if (!agrees) return problem("enrol", "Tick the box if you agree. Nothing is stored without it.");
  problem("enrol", null);
  update({ consent: "storing" });
  state.call.send("voice.enroll", { name, consent: true, ref: "enrol" });
}

/** Returns whether it worked. */
export async function forget(memories) {
  try {
    await mine("DELETE", { memories });
  } catch (error) {
    return problem("forget", inWords(error));
  }
  state.call?.send("voice.forget"); // copies that were stored without an owner
  update({ kept: [], match: state.match && { ...state.match, caller: null } });
  problem("forget", null);
  return true;
}
