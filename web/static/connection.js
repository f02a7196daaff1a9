// Opening, resuming and ending the call.

import { connect } from "./antiphon.js";
import { caption, followCaptions, markNewConversation, newId, waiting } from "./captions.js";
import { patched } from "./link.js";
import { playerId, problem, state, update } from "./store.js";
import { inWords, NOT_HEARD } from "./words.js";

const READY_POLL_MS = 1000;
const DEFAULT_VOICE = "default";

export const agent = new URLSearchParams(location.search).get("agent") ?? undefined;
const followers = [followCaptions, followReplies];
let opening = null;

/** It is given each call as that opens. */
export function onCall(follower) {
  followers.push(follower);
}

export const serverReady = (async () => {
  for (;;) {
    const response = await fetch("ready").catch(() => null);
    if (response?.ok) {
      const about = await response.json();
      update({ server: "ready", about, needsToken: about.needs_token && !state.token });
      return about;
    }
    update({ server: response ? "loading" : "offline" });
    await new Promise((resolve) => setTimeout(resolve, READY_POLL_MS));
  }
})();

export const authorization = () => (state.token ? { Authorization: `Bearer ${state.token}` } : {});

/** /ready has only the first few. */
async function listVoices() {
  const { data } = await (await fetch("v1/models", { headers: authorization() })).json();
  update({ about: { ...state.about, voices: data.find(({ role }) => role === "tts").voice_details } });
  if (![DEFAULT_VOICE, "match", ...state.about.voices.map(({ id }) => id)].includes(state.voice)) dropVoice();
}

function dropVoice() {
  update({ voice: DEFAULT_VOICE });
  problem("page", "The voice that you picked is gone, so the character speaks in its own.");
}

/** A browser that does not know says "Etc/Unknown". */
const timeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone?.replace("Etc/Unknown", "") || undefined;
const detection = () => (state.pushToTalk ? "manual" : "auto");

/** The open call, or null if there cannot be one. */
export function ensureCall(prepared) {
  if (!opening) {
    const attempt = (opening = {});
    attempt.call = open(prepared, () => opening === attempt);
  }
  return opening?.call;
}

async function open(prepared, isWanted) {
  update({ connection: "connecting", problems: { ...state.problems, call: null } });
  await prepared;
  if (!isWanted()) return null;
  const start = {
    agent,
    turn_detection: detection(),
    state: state.game,
    token: () => state.token || undefined,
    player: playerId(),
    time_zone: timeZone(),
    voice: state.voice === DEFAULT_VOICE ? undefined : state.voice,
    resume: state.resume ?? undefined,
  };
  let call;
  try {
    call = await connect({ ...start, trace: true }).catch((error) => {
      if (error.code !== "forbidden") throw error;
      // A token without the grants still gets its call, and starts with the agent's own state if it must.
      return connect(start).catch((error) => {
        if (error.code !== "forbidden" || !start.state) throw error;
        return connect({ ...start, state: undefined }).then((call) => (update({ game: undefined }), call));
      });
    });
  } catch (error) {
    if (isWanted() && error.code === "unknown_voice" && start.voice) return dropVoice() ?? open(prepared, isWanted);
    if (isWanted()) fail(error);
    return null;
  }
  if (!isWanted()) return call.close() ?? null;
  if (!call.ready.resumed) markNewConversation();
  const character = call.ready.resumed ? state.character : "";
  const game = state.game ?? call.ready.state ?? undefined;
  update({ call, connection: "open", needsToken: false, resume: null, game, character, caller: state.token });
  update({ name: call.ready.name });
  problem("token", null);
  listVoices().catch(() => {}); // those few still serve
  followers.forEach((follower) => follower(call));
  // Any of these may have changed while it connected.
  if (game !== start.state && game !== call.ready.state) call.send("state.set", { state: game });
  if (start.turn_detection !== detection() || (start.voice ?? DEFAULT_VOICE) !== state.voice) tellSettings();
  waiting().forEach(({ id, text }) => call.send("text", { text, ref: id }));
  return call;
}

export function tellSettings() {
  state.call?.send("session.update", { turn_detection: detection(), voice: state.voice });
}

/** Callers' turns go first, so on a busy server this may wait long. */
export function converse(characters, text, turns) {
  state.call?.send("event", { mode: "converse", characters, text, turns, ref: "talk" });
  if (state.call) update({ linesDue: turns });
}

export function type(text, prepared) {
  const id = newId();
  problem("call", null);
  caption(id, { who: "caller", text, status: "waiting" });
  if (state.call) state.call.send("text", { text, ref: id });
  else ensureCall(prepared);
}

export function hangUp() {
  const { call } = state;
  opening = null;
  waiting().forEach(({ id }) => caption(id, { status: "not sent" }));
  const problems = { ...state.problems, microphone: null, call: null };
  const over = { call: null, resume: null, match: null, consent: "closed", problems };
  update({ ...over, connection: "idle", microphone: "off", reply: "none", linesDue: 0 });
  call?.close();
}

function fail(error) {
  hangUp();
  if (["unauthorized", "forbidden"].includes(error.code)) refuseToken(error);
  else problem("call", inWords(error));
}

export function refuseToken(error) {
  update({ token: "", needsToken: true });
  problem("token", inWords(error));
}

function followReplies(call) {
  let isReplying = false;
  let isUnheard = false; // a spoken turn has no transcript yet
  const on = (type, listener) => call.on(type, (event) => state.call === call && listener(event));
  const settle = (reply) => update({ reply: isReplying ? "speaking" : reply });
  on("speech.started", () => ((isUnheard = true), update({ reply: "hearing" })));
  on("speech.stopped", () => settle("thinking"));
  on("transcript", ({ final, text }) => {
    if (!final) return;
    isUnheard = false;
    if (text) update({ linesDue: 0, problems: { ...state.problems, call: null } });
    settle(text ? "thinking" : "none");
  });
  on("reply.started", ({ character, ref }) => {
    isReplying = true;
    if (call.ready.scene) update({ character: character ?? "" });
    update({ reply: "speaking", linesDue: Math.max(0, state.linesDue - (ref === "talk")) });
  });
  on("reply.done", ({ status }) => {
    isReplying = false;
    if (status !== "completed") update({ linesDue: 0 });
    if (status === "failed") update({ reply: "failed" });
    else if (state.reply === "speaking") settle("none");
  });
  on("error", (error) => {
    if (error.ref === "talk") update({ linesDue: 0 });
    if (["empty_turn", "event_expired"].includes(error.code) || error.ref === "enrol") return;
    problem("call", inWords(error));
    if (state.reply === "thinking" && error.code !== "turn_too_long") settle("failed");
  });
  on("notice", ({ message }) => problem("page", message));
  on("state.patched", ({ patch }) => update({ game: patched(state.game, patch) }));
  on("reconnecting", () => {
    isReplying = false;
    update({ connection: "reconnecting", reply: isUnheard ? "failed" : "none" });
    if (isUnheard) problem("call", NOT_HEARD); // until its transcript comes after all
    isUnheard = false;
  });
  on("session.ready", ({ resumed }) => {
    if (!resumed) {
      markNewConversation();
      update({ match: null, character: "" });
      setTimeout(tellSettings);
    }
    update({ connection: "open" });
  });
  on("close", ({ reason }) => fail({ code: reason, message: "The connection was lost. Start the call again." }));
}
