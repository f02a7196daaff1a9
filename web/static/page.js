// The page's controls, wired to the public client.

import { connect } from "./antiphon.js";
import { Comparison } from "./compare.js";
import { Inspector } from "./inspector.js";
import { Tavern } from "./tavern.js";
import * as view from "./view.js";
import { $ } from "./view.js";

const READY_POLL_MS = 1000;
const REDRAW_MS = 40; // the server may share this machine's cores
const RELEASE_TAIL_MS = 150; // people let go of the button during their last syllable

let call = null;
let opening = null;
let hasMicrophone = false;
let state; // undefined until edited or loaded, so that the agent's own applies
let releaseTimer;
let comparison = null;
let game = null; // the tavern, unless the page was opened for another agent

const agent = new URLSearchParams(location.search).get("agent") ?? undefined;
// In the fragment, a token reaches no server's log. It is taken out of the address at once.
$("token").value = new URLSearchParams(location.hash.slice(1)).get("token") ?? "";
history.replaceState(null, "", location.pathname + location.search);

const inspector = new Inspector();

/** Who this browser is to the characters' memory. A token's own player takes its place. */
function playerId() {
  try {
    localStorage.antiphonPlayer ??= crypto.getRandomValues(new Uint32Array(4)).join("-");
    return localStorage.antiphonPlayer;
  } catch {
    return undefined; // storage is blocked, so nobody is remembered
  }
}

const isPushToTalk = () => $("push-to-talk").checked;
const rest = () => view.showPhase(hasMicrophone && !isPushToTalk() ? "listening" : "connected");

async function waitUntilReady() {
  const response = await fetch("ready").catch(() => null);
  if (!response?.ok) {
    view.showPhase(response ? "loading" : "offline");
    setTimeout(waitUntilReady, READY_POLL_MS);
    return;
  }
  const server = await response.json();
  view.showEngines(server);
  $("access").hidden = !server.needs_token || Boolean($("token").value);
  if ((agent ?? server.default_agent) === "tavern") {
    game = await Tavern.open($("stage"));
    setState(Tavern.FIRST_STATE);
  } else {
    $("tips").textContent = "Start the call and speak. Talk over an answer to stop it.";
  }
  if (!call) view.showPhase("idle");
  $("call").disabled = false;
}

function ensureCall({ welcome = true } = {}) {
  opening ??= openCall(welcome);
  return opening;
}

async function openCall(welcome) {
  view.showPhase("connecting");
  try {
    const token = $("token").value.trim() || undefined;
    const start = {
      agent,
      turn_detection: isPushToTalk() ? "manual" : "auto",
      state,
      token,
      player: token?.startsWith("ek_") ? undefined : playerId(),
    };
    call = await connect({ ...start, trace: true }).catch((error) => {
      if (error.code !== "forbidden") throw error;
      return connect(start); // a token without the grant still gets its call
    });
  } catch (error) {
    if (error.code === "unauthorized") $("access").hidden = false;
    hangUp();
    view.showProblem(error.message);
    return null;
  }
  if (!$("access").hidden) view.showProblem(null);
  $("access").hidden = true;
  view.showEngines(call.ready);
  if (call.ready.state) setState(call.ready.state);
  follow(call);
  view.showCharacters(call.ready.characters, game ? "Mira" : "Whoever is first");
  if (game && welcome && !call.ready.player_name) call.send("event", { mode: "say", text: Tavern.WELCOME });
  showControls();
  rest();
  return call;
}

function follow(opened) {
  let replying = false;
  opened.on("speech.started", () => view.showPhase("hearing"));
  opened.on("speech.stopped", () => view.showPhase(replying ? "speaking" : "thinking"));
  opened.on("transcript", (event) => {
    view.showTranscript(event);
    if (event.final && !event.text && !replying) rest();
  });
  inspector.follow(opened);
  comparison = new Comparison(opened, view.showClips);
  view.showClips({});
  opened.on("voice.matched", view.showVoice);
  opened.on("voice.enrolled", ({ name }) => ($("enrolled").textContent = `Remembered as ${name}.`));
  opened.on("reply.started", () => {
    replying = true;
    view.showPhase("speaking");
  });
  opened.on("reply.text", view.showClause);
  opened.on("action", (action) => {
    view.showAction(action);
    const patch = game?.patchFor(action, state);
    if (patch) {
      setState({ ...state, ...patch });
      game.showAction(action);
    }
    opened.send("action.result", { id: action.id, patch });
  });
  opened.on("reply.done", (event) => {
    replying = false;
    view.showReplyDone(event);
    if (opened === call && $("status").dataset.phase === "speaking") rest();
  });
  opened.on("error", ({ code, message }) => code !== "empty_turn" && view.showProblem(message));
  opened.on("reconnecting", () => view.showPhase("reconnecting"));
  opened.on("session.ready", ({ resumed }) => {
    if (!resumed) view.showProblem("The connection was gone too long, so this is a new call.");
    rest();
  });
  opened.on("close", ({ expected }) => {
    if (expected) return;
    hangUp();
    view.showProblem("The connection was lost. Start the call again.");
  });
}

async function startTalking() {
  view.showProblem(null);
  const opened = await ensureCall();
  if (!opened) return;
  opened.muted = isPushToTalk();
  try {
    await opened.startMicrophone();
    hasMicrophone = opened === call;
  } catch (error) {
    view.showProblem(`${error.message} You can still type.`);
  }
  showControls();
  if (call) rest();
}

function hangUp() {
  call?.close();
  call = opening = null;
  hasMicrophone = false;
  showControls();
  view.showPhase("idle");
}

function showControls() {
  $("call").textContent = hasMicrophone ? "End call" : call ? "Use microphone" : "Start call";
  $("call").classList.toggle("primary", !hasMicrophone);
  $("hold").hidden = !(hasMicrophone && isPushToTalk());
}

function press() {
  if ($("hold").hidden || $("hold").ariaPressed === "true") return;
  clearTimeout(releaseTimer);
  $("hold").ariaPressed = "true";
  call.send("reply.cancel");
  call.muted = false;
}

function release() {
  if ($("hold").ariaPressed !== "true") return;
  $("hold").ariaPressed = "false";
  const held = call;
  releaseTimer = setTimeout(() => {
    if (!held) return;
    held.muted = true;
    held.send("turn.commit");
  }, RELEASE_TAIL_MS);
}

function setState(next) {
  state = next;
  view.showState(state);
  game?.showState(state);
}

function applyEditedState() {
  try {
    const edited = JSON.parse($("state").value || "{}");
    if (edited?.constructor !== Object) throw new Error("The state must be a JSON object.");
    setState(edited);
    call?.send("state.set", { state });
    $("state").ariaInvalid = "false";
    $("state-note").textContent = "Applied.";
  } catch (error) {
    $("state").ariaInvalid = "true";
    $("state-note").textContent = error.message;
  }
}

const isTalkKey = (event) =>
  event.code === "Space" && !$("hold").hidden && !event.target.matches("#text, textarea");

$("call").onclick = () => (hasMicrophone ? hangUp() : startTalking());
$("push-to-talk").onchange = () => {
  // Turn detection is fixed for a session, so the call starts again with the same state.
  const wasTalking = hasMicrophone;
  if (call) hangUp();
  if (wasTalking) startTalking();
};
$("hold").onpointerdown = (event) => {
  $("hold").setPointerCapture(event.pointerId);
  press();
};
$("hold").onpointerup = $("hold").onpointercancel = onblur = release;
$("hold").oncontextmenu = (event) => event.preventDefault();
onkeydown = onkeyup = (event) => {
  if (!isTalkKey(event)) return;
  event.preventDefault();
  (event.type === "keydown" ? press : release)();
};
$("typed").onsubmit = async (event) => {
  event.preventDefault();
  const text = $("text").value.trim();
  if (!text || !(await ensureCall({ welcome: false }))) return; // it would follow the answer
  $("text").value = "";
  call.send("text", { text });
  view.showPhase("thinking");
};
$("access").onsubmit = (event) => {
  event.preventDefault();
  startTalking();
};
$("character").onchange = () => call?.send("character.select", { character: $("character").value || null });
$("play-caller").onclick = () => comparison.play("caller");
$("play-reply").onclick = () => comparison.play("reply");
$("enrol").onsubmit = (event) => {
  event.preventDefault();
  view.showProblem(call ? null : "Start the call and speak first.");
  call?.send("voice.enroll", { name: $("name").value, consent: true });
};
$("apply").onclick = applyEditedState;
$("state").oninput = () => ($("state-note").textContent = "Not applied yet.");

if (!isSecureContext) {
  view.showProblem(
    "Browsers allow the microphone only on https:// pages and on localhost. " +
      "Open one of those to talk. Here you can type.",
  );
}
waitUntilReady();
setInterval(() => {
  view.showLevels(call?.inputLevel ?? 0, call?.outputLevel ?? 0);
  game?.showViseme(call?.viseme ?? "sil");
}, REDRAW_MS);
