// The page's one state. Everything that is shown, and whether the microphone sends, follows from it.

const KEPT = ["token", "pushToTalk", "voice", "game", "captions", "resume", "microphone", "character", "replies"];
const STORAGE_KEY = `antiphon${location.search}`;

export const state = {
  server: "loading", // loading, offline, ready
  connection: "idle", // idle, connecting, open, reconnecting
  microphone: "off", // off, opening, open, muted, held, lost
  reply: "none", // none, hearing, thinking, speaking
  replaying: false, // a clip is played back, which the character must not hear
  pushToTalk: false,
  voice: "match",
  token: "",
  needsToken: false,
  about: null, // the server's answer to /ready
  call: null,
  resume: null,
  character: "",
  game: undefined, // until it is edited or loaded, so that the agent's own applies
  captions: [], // each {id, who, character, text, status}
  match: null, // the last voice.matched
  clips: {},
  consent: "closed", // closed, asking, storing
  kept: "checking", // this visitor's enrolled voices, or checking, or unreadable
  asksWhose: false, // which of them to forget
  forgotten: "", // what that did
  replies: [], // the latest, for the inspector
  problems: {}, // by where each is shown
};

const watchers = [];

export function update(changes) {
  Object.assign(state, changes);
  watchers.forEach((watcher) => watcher(state));
}

export function watch(watcher) {
  watchers.push(watcher);
  watcher(state);
}

/** No message clears it. */
export function problem(where, message) {
  update({ problems: { ...state.problems, [where]: message } });
}

export const isSending = ({ connection, microphone, replaying }) =>
  connection === "open" && !replaying && (microphone === "open" || microphone === "held");

export const hasMicrophone = ({ microphone }) => ["open", "muted", "held"].includes(microphone);

/** For this tab only, so that a reload goes on where it was. */
export function save() {
  const kept = { ...state, resume: state.call?.resume ?? state.resume };
  try {
    sessionStorage[STORAGE_KEY] = JSON.stringify(Object.fromEntries(KEPT.map((key) => [key, kept[key]])));
  } catch {
    // Storage is blocked or full. Traces take the most room, and the call matters more.
    if (!kept.replies.length) return;
    state.replies = [];
    save();
  }
}

export function saved() {
  try {
    return JSON.parse(sessionStorage[STORAGE_KEY] ?? "{}");
  } catch {
    return {};
  }
}

/** Who this browser is to the server. A token's own player takes its place. */
export function playerId() {
  if (state.token.startsWith("ek_")) return undefined;
  try {
    localStorage.antiphonPlayer ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
    return localStorage.antiphonPlayer;
  } catch {
    return undefined; // storage is blocked, so nobody is remembered
  }
}
