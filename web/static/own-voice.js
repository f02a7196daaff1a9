// The visitor's own voice: consent, what the server keeps, and taking it back.
// The page says that something is deleted, or not stored, only when the server has said so.

import { authorization, onCall, refuseToken } from "./connection.js";
import { playerId, problem, state, update, watch } from "./store.js";
import { inWords } from "./words.js";

const UNHEARD_RETRY_MS = [2000, 8000, 25000]; // an enrolment outlives its connection by up to 30 s
const FORGET_TIMEOUT_MS = 5000;

let storing = null; // {before, isCancelled, isUnheard}, until the server has said how it went
let isForgetting = false;

// Another tab may store or delete a voice, so what this one says of it may no longer hold.
const tabs = new BroadcastChannel("antiphon-voices");
tabs.onmessage = () => (update({ forgotten: "" }), refreshKept());
addEventListener("focus", () => state.server === "ready" && !state.needsToken && refreshKept());

onCall((call) => {
  call.on("voice.matched", (match) => update({ match }));
  call.on("voice.enrolled", (stored) => storing && finishStoring(storing, stored));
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
  if (token !== state.token || storing) return;
  const names = (voices) => (Array.isArray(voices) ? voices.map(({ name }) => name) : null);
  const isGone = names(state.kept)?.includes(state.match?.caller) && names(kept)?.includes(state.match.caller) === false;
  update({ kept, ...(isGone && { match: { ...state.match, caller: null } }) });
}

export function enrol(name, agrees) {
  if (state.consent !== "asking") return;
  if (!name) return problem("enrol", "Type the name that you want to be known by.");
  if (!agrees) return problem("enrol", "Tick the box if you agree. Nothing is stored without it.");
  problem("enrol", null);
  storing = { before: state.kept };
  update({ consent: "storing", kept: "checking", forgotten: "" });
  state.call.send("voice.enroll", { name, consent: true, ref: "enrol" });
}

export function cancel() {
  if (storing) storing.isCancelled = true;
  update({ consent: "closed", forgotten: storing ? "Cancelling…" : "" });
}

/** `stored` is the server's word, if it came. Only a voice that is new may be deleted again. */
async function finishStoring(attempt, stored) {
  const kept = await list().catch(() => null);
  storing = null;
  update({ consent: "closed", kept: kept ?? "unreadable", forgotten: "" });
  tabs.postMessage("stored");
  if (!attempt.isCancelled) return;
  if (stored?.new) return forget(false, stored.voice);
  if (stored) problem("forget", `It was too late to cancel, and ${stored.name}’s voice has the new recording too. Forget me deletes all of it.`);
  else if (!kept || added(kept, attempt.before).length) problem("forget", "Your voice may have been stored. Press Forget me to delete it.");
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
  if (isForgetting) return;
  isForgetting = true;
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
    // A token that has expired still carries its call, which can delete what it stored.
    const ids = error.code === "unauthorized" && !id ? await forgetInCall() : [];
    if (ids.length) update({ forgotten: "Your voice is deleted.", match: state.match && { ...state.match, caller: null } });
    if (!ids.length || memories) problem("forget", inWords(error));
  } finally {
    isForgetting = false;
  }
  tabs.postMessage("forgotten");
  await refreshKept();
}
