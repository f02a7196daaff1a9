// The page's one state. Everything that is shown, and whether the microphone sends, follows from it.

const KEPT = ["token", "pushToTalk", "voice", "game", "captions", "resume", "microphone", "wantsMute", "character", "replies", "caller", "name"];
const STORAGE_KEY = `antiphon${location.search}`;

export const state = {
  server: "loading", // loading, offline, ready
  connection: "idle", // idle, connecting, open, reconnecting
  microphone: "off", // off, opening, open, muted, held, lost
  wantsMute: false, // it outlasts push-to-talk
  reply: "none", // none, hearing, thinking, speaking, failed
  linesDue: 0, // of characters who were asked to talk among themselves
  replaying: false, // a clip is played back, which the character must not hear
  pushToTalk: false,
  voice: "default", // the agent's own
  voiceFilter: "",
  token: "",
  caller: null, // the token with which all that is shown was said
  needsToken: false,
  about: null, // the server's answer to /ready
  call: null,
  resume: null,
  name: null, // of the agent itself, if it has company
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
let isOver = false;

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
  if (isOver) return;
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

/** Nothing that was said or recorded outlasts this. */
export function startOver(token) {
  isOver = true;
  try {
    sessionStorage[STORAGE_KEY] = JSON.stringify({ token, pushToTalk: state.pushToTalk });
  } catch {
    // Storage is blocked, so it holds nothing.
  }
  location.reload();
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
