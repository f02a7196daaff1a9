// The page's controls, wired to its state.

import { waiting } from "./captions.js";
import { play, playSample } from "./compare.js";
import { agent, ensureCall, hangUp, onCall, serverReady, tellSettings, type } from "./connection.js";
import { Inspector } from "./inspector.js";
import { openMicrophone, press, release, setPushToTalk, toggleMute } from "./microphone.js";
import { drawNotebook } from "./notebook.js";
import { cancel, enrol, forget, refreshKept } from "./own-voice.js";
import { hasMicrophone, problem, save, saved, startOver, state, update, watch } from "./store.js";
import { Tavern } from "./tavern.js";
import * as view from "./view.js";
import { $ } from "./view.js";

const REDRAW_MS = 40; // the server may share this machine's cores

let tavern = null; // unless the page was opened for another agent

const { microphone: microphoneBefore, ...before } = saved();
update(before);
takeToken();

const prepared = serverReady.then(async ({ default_agent }) => {
  if (!state.needsToken) refreshKept();
  if ((agent ?? default_agent) !== "tavern") return;
  tavern = await Tavern.open($("stage"));
  update({ game: state.game ?? Tavern.FIRST_STATE });
});

const inspector = new Inspector();
onCall((call) => {
  inspector.follow(call);
  if (!call.ready.grants.includes("trace")) call.on("reply.done", view.showTimings);
  tavern?.follow(call);
  const act = (action) => {
    view.showAction(action);
    const patch = tavern?.patchFor(action, state.game);
    if (patch) {
      update({ game: { ...state.game, ...patch } });
      tavern.showAction(action);
    }
    inspector.note("patches", patch ?? {});
    call.send("action.result", { id: action.id, patch });
  };
  call.on("action", act);
  call.on("action.undo", act);
  const isGreeted = call.ready.resumed || call.ready.player_name || waiting().length;
  if (tavern && !isGreeted) call.send("event", { mode: "say", text: Tavern.WELCOME, ref: "welcome" });
});
watch(() => view.draw(state, tavern));
watch(() => tavern || drawNotebook(state, talkTo));

/** In the fragment, a token reaches no server's log. It is taken out of the address at once. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (token) useToken(token);
}

function useToken(token) {
  if (token === state.token) return;
  const isAnothers = ![null, token].includes(state.caller);
  if (state.connection !== "idle") hangUp();
  if (isAnothers) {
    update({ captions: [], replies: [], resume: null });
    return startOver(token);
  }
  update({ token, needsToken: false, resume: null, kept: "checking" });
  problem("token", null);
  if (state.server === "ready") refreshKept();
}

function takeTypedToken() {
  useToken($("token").value.trim());
  $("token").value = "";
}

function talkTo(character) {
  update({ character });
  inspector.note("character", character || null);
  state.call?.send("character.select", { character: character || null });
}

async function startTalking() {
  if (state.needsToken) takeTypedToken();
  if (await ensureCall(prepared)) openMicrophone();
}

function applyEditedState() {
  try {
    const game = JSON.parse($("state").value || "{}");
    if (game?.constructor !== Object) throw new Error("The state must be a JSON object.");
    update({ game });
    inspector.note("isEdited", true);
    state.call?.send("state.set", { state: game });
    view.showStateNote("Applied.");
  } catch (error) {
    view.showStateNote(error.message, true);
  }
}

const onSubmit = (id, submit) =>
  ($(id).onsubmit = (event) => {
    event.preventDefault();
    submit();
  });
const isHoldButton = () => state.pushToTalk && hasMicrophone(state);

$("call").onclick = ({ detail }) => {
  if (detail > 1) return; // a double click would undo itself
  if (state.connection === "idle") startTalking();
  else hangUp();
  $("microphone").focus();
};
$("microphone").onclick = () => (hasMicrophone(state) ? toggleMute() : openMicrophone());
$("microphone").onpointerdown = ({ pointerId }) => {
  if (!isHoldButton()) return;
  $("microphone").setPointerCapture(pointerId);
  press();
};
$("microphone").onpointerup = $("microphone").onpointercancel = onblur = release;
$("microphone").oncontextmenu = (event) => event.preventDefault();
onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const isTyping = event.target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key.toLowerCase() === "m" && !isTyping && !event.repeat) toggleMute();
  const hasOwnJob = event.target.matches("input, textarea, select, summary, button:not(#microphone)");
  if (event.code !== "Space" || hasOwnJob || !isHoldButton()) return;
  event.preventDefault();
  press();
};
onkeyup = ({ code }) => code === "Space" && release();
onhashchange = takeToken;
onpagehide = save;
document.onvisibilitychange = save; // a phone may discard a tab without another word

$("push-to-talk").onchange = ({ target }) => {
  setPushToTalk(target.checked);
  if (target.checked) $("microphone").focus(); // or Space would untick it
};
$("reply-voice").onchange = ({ target }) => {
  update({ voice: target.value });
  tellSettings();
};
$("find-voice").oninput = ({ target }) => update({ voiceFilter: target.value });
$("character").onchange = ({ target }) => talkTo(target.value);
$("restart").onclick = () => (hangUp(), startOver(state.token));
$("forget-me").onclick = ({ detail }) => detail < 2; // a second click would find nothing to delete
// Or Space would press that button again, in place of talking.
onclick = ({ target, detail }) => {
  const isDone = target === document.activeElement && (detail > 0 || target.id.startsWith("play-"));
  if (isDone && isHoldButton() && target.matches("button, summary")) $("microphone").focus({ preventScroll: true });
};
onSubmit("typed", () => {
  const text = $("text").value.trim();
  if (state.needsToken) takeTypedToken();
  if (text) type(text, prepared);
  $("text").value = "";
});
onSubmit("access", startTalking);
$("play-sample").onclick = () => playSample(state.voice);
$("play-caller").onclick = () => play("caller");
$("play-reply").onclick = () => play("reply");
$("remember").onclick = () => {
  $("agree").checked = false;
  update({ consent: "asking", forgotten: "", problems: { ...state.problems, enrol: null } });
  $("name").value ||= state.kept[0]?.name ?? "";
  $("name").focus();
};
$("cancel").onclick = cancel;
$("enrol").oninput = () => problem("enrol", null);
onSubmit("enrol", () => enrol($("name").value.trim(), $("agree").checked));
onSubmit("forget", () => forget($("memories").checked));
$("whose").onclick = ({ target }) => target.value && forget($("memories").checked, target.value);
$("apply").onclick = applyEditedState;
$("state").oninput = () => view.showStateNote("Not applied yet.");

if (!isSecureContext) {
  problem("page", "Browsers allow the microphone only on https:// pages and on localhost. Here you can type.");
}
if (state.resume || waiting().length) {
  const hadMicrophone = hasMicrophone({ microphone: microphoneBefore });
  ensureCall(prepared).then(() => hadMicrophone && openMicrophone({ muted: state.wantsMute }));
}
setInterval(() => {
  view.showSound(state.call);
  tavern?.showViseme(state.call?.viseme ?? "sil");
}, REDRAW_MS);
