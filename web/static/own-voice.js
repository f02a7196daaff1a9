// The visitor's own voice: consent, what the server keeps, and taking it back.
// The page says that something is deleted, or not stored, only when the server has said so.

import { authorization, onCall, refuseToken } from "./connection.js";
import { playerId, problem, state, update, watch } from "./store.js";
import { inWords } from "./words.js";

const UNHEARD_RETRY_MS = [2000, 8000, 25000]; // an enrolment outlives its connection by up to 30 s
const FORGET_TIMEOUT_MS = 5000;

let storing = null; // {before, isCancelled, isUnheard}, until the server has said how it went

onCall((call) => {
  call.on("voice.matched", (match) => update({ match }));
  call.on("voice.enrolled", () => storing && finishStoring(storing));
  call.on("error", (error) => {
    if (error.ref !== "enrol" || !storing) return;
    update({ consent: storing.isCancelled ? "closed" : "asking", kept: storing.before, forgotten: "" });
    problem("enrol", inWords(error));
    storing = null;
  });
});

watch(async ({ connection }) => {
  const attempt = storing;
  if (connection === "open" || !attempt || attempt.isUnheard) return;
  attempt.isUnheard = true;
  for (const ms of UNHEARD_RETRY_MS) {
    await new Promise((resolve) => setTimeout(resolve, ms));
    if (added(await list().catch(() => []), attempt.before).length) break;
  }
  if (storing === attempt) finishStoring(attempt);
});

async function mine(method, query = {}) {
  const { token } = state;
  const player = playerId();
  const search = new URLSearchParams({ ...query, ...(player && { player }) });
  const response = await fetch(`v1/voices/mine?${search}`, { method, headers: authorization() }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) return answer;
  const error = answer?.error ?? { code: "cannot_connect" };
  // An expired token still carries its call.
  const isWrong = error.code === "unauthorized" && token && token === state.token;
  if (isWrong && state.connection === "idle" && !state.resume) refuseToken(error);
  throw error;
}

const list = async () => (await mine("GET")).data;

const added = (kept, before) =>
  kept.filter(({ id, consented_at }) => !before?.some?.((old) => old.id === id && old.consented_at === consented_at));

export async function refreshKept() {
  const { token } = state;
  const kept = await list().catch(() => "unreadable");
  if (token === state.token && !storing) update({ kept });
}

export function enrol(name, agrees) {
  if (state.consent !== "asking") return;
  if (!name) return problem("enrol", "Type the name that you want to be known by.");
  if (!agrees) return problem("enrol", "Tick the box if you agree. Nothing is stored without it.");
  problem("enrol", null);
  storing = { before: state.kept, name };
  update({ consent: "storing", kept: "checking", forgotten: "" });
  state.call.send("voice.enroll", { name, consent: true, ref: "enrol" });
}

export function cancel() {
  if (storing) storing.isCancelled = true;
  update({ consent: "closed", forgotten: storing ? "Cancelling…" : "" });
}

async function finishStoring(attempt) {
  const kept = await list().catch(() => null);
  storing = null;
  update({ consent: "closed", kept: kept ?? "unreadable", forgotten: "" });
  if (!attempt.isCancelled) return;
  if (!kept) return problem("forget", "Your voice may have been stored. Press Forget me to delete it.");
  for (const { id, name } of added(kept, attempt.before)) if (name === attempt.name) await forget(false, id);
}

/** With the key, the call also deletes copies of the recognised voice that have no owner. */
function forgetInCall() {
  const { call } = state;
  if (state.connection !== "open") return [];
  return new Promise((resolve) => {
    const stop = call.on("voice.forgotten", ({ voices }) => (stop(), resolve(voices)));
    setTimeout(resolve, FORGET_TIMEOUT_MS, []);
    call.send("voice.forget");
  });
}

/** Without an id, it asks whose voice if there are several. */
export async function forget(memories, id) {
  update({ forgotten: "", asksWhose: false, problems: { ...state.problems, forget: null } });
  try {
    const kept = await list();
    if (!id && kept.length > 1) return update({ kept, asksWhose: true });
    const gone = await mine("DELETE", { memories, ...(id && { id }) });
    const ids = [...gone.voices, ...(id ? [] : await forgetInCall())];
    const name = kept.find((voice) => ids.includes(voice.id))?.name;
    const { caller } = state.match ?? {};
    const lines = [ids.length ? `${name ? `${name}’s` : "Your"} voice is deleted.` : "No voice was deleted."];
    if (ids.length && caller === (name ?? caller)) update({ match: state.match && { ...state.match, caller: null } });
    else if (caller && !id) lines.push(`The voice of ${caller} was stored from elsewhere, and must be deleted there.`);
    if (memories) lines.push(gone.memories ? "The characters’ memories of you are erased." : "No memories were found.");
    update({ forgotten: lines.join(" ") });
  } catch (error) {
    problem("forget", inWords(error));
  }
  await refreshKept();
}
