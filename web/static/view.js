// Draws the state. Whatever came from a caller, a model or a game is set as text, never as markup.

import { hasMicrophone, isSending } from "./store.js";

const MAX_ACTIONS = 200;
const PHASES = {
  loading: "Loading models",
  offline: "Server unreachable",
  idle: "Ready",
  connecting: "Connecting",
  reconnecting: "Reconnecting",
  connected: "Connected",
  muted: "Muted",
  listening: "Listening",
  hearing: "Hearing you",
  thinking: "Thinking",
  waiting: "Waiting for the server",
  speaking: "Speaking",
  failed: "That turn failed",
};
const UNKNOWN_VOICES = {
  checking: "Checking what is stored…",
  unreadable: "The list of stored voices could not be read.",
};
const STAGES = {
  endpoint: "End of turn",
  asr: "Transcript",
  decide: "Deciding",
  recall: "Recall",
  llm: "First clause",
  tts: "Synthesis",
  first_audio: "First sound",
};

const FEW_VOICES = 20;
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export const $ = (id) => document.getElementById(id);

const drawn = new Map();

export function draw(state, tavern) {
  const { about, call, problems } = state;
  const phase = phaseOf(state);
  $("status").dataset.phase = phase;
  setText("status", PHASES[phase]);
  setProblem("problem", problems.call ?? problems.microphone ?? problems.page);
  setProblem("token-problem", problems.token);
  $("access").hidden = !state.needsToken;
  $("tavern-tips").hidden = !tavern;
  const others = call?.ready.characters.length;
  setText("whose-voice", others || tavern ? `${state.name ?? (tavern ? "Mira" : "First character")}’s voice` : "Voice");
  drawControls(state);
  drawVoice(state);
  ifChanged("captions", [state.captions, state.name], () => drawCaptions(state.captions, state.name));
  ifChanged("game", [state.game, tavern], () => state.game && drawGame(state.game, tavern));
  ifChanged("server", [about, call], () => drawServer(about, call?.ready));
  ifChanged("voices", [about, state.voice, state.voiceFilter], () => drawVoices(about?.voices ?? [], state));
  const chosen = about?.voices.find(({ id }) => id === state.voice);
  $("play-sample").disabled = !chosen || state.microphone === "held";
  if (chosen) setText("voice", `Licence: ${chosen.licence ?? "see its model card"}.`);
  $("character").value = state.character;
}

function phaseOf(state) {
  if (state.server !== "ready") return state.server;
  if (state.connection !== "open") return state.connection;
  if (state.reply !== "none") return state.reply;
  if (state.linesDue) return "waiting";
  if (state.captions.some(({ status }) => status === "waiting")) return "thinking";
  if (isSending(state)) return "listening";
  return hasMicrophone(state) && !state.pushToTalk ? "muted" : "connected";
}

function drawControls(state) {
  const { connection, microphone, pushToTalk, replaying } = state;
  const isHold = pushToTalk && hasMicrophone(state);
  setText("call", connection === "idle" ? "Start call" : "End call");
  $("call").classList.toggle("primary", connection === "idle");
  const labels = { open: "Mute", muted: "Unmute", lost: "Retry microphone" };
  setText("microphone", isHold ? "Hold to talk" : (labels[microphone] ?? "Use microphone"));
  $("microphone").ariaDisabled = String(!state.call || microphone === "opening");
  $("microphone").ariaPressed = isHold ? String(microphone === "held") : null;
  Object.assign($("microphone").dataset, { state: microphone, sending: isSending(state) });
  $("push-to-talk").checked = pushToTalk;
  const keys = pushToTalk ? "Hold the button, or Space, to talk." : "M mutes and unmutes.";
  setText("keys", replaying && microphone === "open" ? "The microphone waits while the clip plays." : keys);
}

function drawVoice({ about, call, match, clips, consent, kept, asksWhose, forgotten, problems, microphone, needsToken }) {
  const nearest = about?.voices.find(({ id }) => id === match?.voice)?.name;
  const similarity = match && `${match.cloned ? "your own" : nearest} (similarity ${match.score.toFixed(2)})`;
  setText("voice", match ? `Nearest to yours: ${similarity}` : "With “Like mine”, the answer takes a voice like yours.");
  setText("recognised", match?.caller ? `Recognised as ${match.caller}.` : "");
  $("play-caller").disabled = !clips.caller || microphone === "held";
  $("play-reply").disabled = !clips.reply || microphone === "held";
  $("remember").hidden = !call?.ready.grants.includes("enroll") || consent !== "closed";
  $("enrol").hidden = consent === "closed";
  $("store").disabled = consent === "storing";
  setProblem("enrol-problem", problems.enrol);
  setProblem("forget-problem", problems.forget);
  setText("kept", needsToken ? "" : (UNKNOWN_VOICES[kept] ?? keptInWords(kept)));
  setText("forgotten", forgotten);
  $("whose").hidden = !asksWhose;
  ifChanged("whose", [kept, asksWhose], () => {
    const choices = (asksWhose && Array.isArray(kept) ? kept : []).map(({ id, name }) =>
      element("button", { value: id }, `Forget ${name}`),
    );
    $("whose").replaceChildren("Whose voice?", ...choices);
  });
}

function keptInWords(kept) {
  const lines = kept.map(({ name, seconds, consented_at }) => {
    const day = new Date(1000 * consented_at).toLocaleDateString();
    return `Remembered as ${name}: ${Math.round(seconds)} s of speech, agreed to on ${day}.`;
  });
  return lines.join(" ") || "No recording is stored from this browser or token.";
}

function drawCaptions(captions, name) {
  const list = $("captions");
  const ids = new Set(captions.map(({ id }) => id));
  [...list.children].forEach((line) => ids.has(line.id) || line.remove());
  captions.forEach(({ id, who, character, text, status = "" }, at) => {
    const line = $(id) ?? element("li", { id, className: who });
    if (list.children[at] !== line) list.insertBefore(line, list.children[at] ?? null);
    setText(id, text);
    line.dataset.status = status;
    const speaker = who === "agent" && (character ?? name);
    if (speaker) line.dataset.speaker = speaker;
  });
  $("tips").hidden = captions.length > 0;
  scrollToEnd(list);
}

function drawGame(game, tavern) {
  // The innermost objects go on one line each. A string's own line breaks are escaped.
  const indented = JSON.stringify(game, null, 1);
  $("state").value = indented.replace(/(?<=\n +)\{\n[^{}[\]]*\n +\}/g, (flat) => flat.replace(/\n */g, ""));
  tavern?.showState(game);
}

function drawServer(about, ready) {
  if (!about) return;
  const { engines, notices, characters = [] } = ready ?? about;
  setText("engines", Object.values(engines).join("  ·  "));
  setText("notice", notices.join(" "));
  const first = new Option(ready?.name ?? "Whoever is first", "");
  $("character").replaceChildren(first, ...characters.map((name) => new Option(name, name)));
  $("characters").hidden = !characters.length;
}

/** The picked one is always listed, so the picker is never blank. */
function drawVoices(voices, { voice, voiceFilter }) {
  const words = voiceFilter.toLowerCase().split(" ").filter(Boolean);
  const options = voices.flatMap(({ id, name, sex, language, accent }) => {
    const label = `${name} (${[sex, LANGUAGES.of(language), accent].filter(Boolean).join(", ")})`;
    const own = label.toLowerCase().split(/[ (),]+/);
    return id === voice || words.every((word) => own.some((each) => each.startsWith(word))) ? [new Option(label, id)] : [];
  });
  const isListed = ["default", "match", ...options.map(({ value }) => value)].includes(voice);
  const fixed = [new Option("The character’s own", "default"), new Option("Like mine", "match")];
  $("reply-voice").replaceChildren(...fixed, ...(isListed ? [] : [new Option(voice, voice)]), ...options);
  $("reply-voice").value = voice;
  $("finding").hidden = voices.length <= FEW_VOICES;
}

export function showSound(call) {
  const input = Math.sqrt(call?.inputLevel ?? 0);
  $("level").value = input;
  $("orb")?.style.setProperty("--input", input);
  $("orb")?.style.setProperty("--output", call?.outputLevel ?? 0);
  setProblem("silenced", call?.isSilenced && "Click or tap anywhere to turn the sound back on.");
}

export function showStateNote(note, isInvalid = false) {
  $("state").ariaInvalid = String(isInvalid);
  setText("state-note", note);
}

export function showTimings({ timings }) {
  const rows = timingRows(timings);
  if (rows.length) $("timings").replaceChildren(...rows);
}

export function timingRows(timings) {
  const stages = Object.keys(STAGES).filter((stage) => stage in timings);
  const max = Math.max(1, ...Object.values(timings));
  return stages.flatMap((stage) => [
    element("dt", {}, STAGES[stage]),
    element("dd", {}, element("meter", { max, value: timings[stage], ariaHidden: "true" })),
    element("dd", {}, `${timings[stage]} ms`),
  ]);
}

export function showAction({ type, name, args }) {
  if (type === "action.undo") name = `undo ${name}`;
  const list = $("actions");
  list.querySelector(".hint")?.remove();
  if (list.children.length >= MAX_ACTIONS) list.firstElementChild.remove();
  list.append(element("li", { className: "action" }, element("b", {}, name), ` ${JSON.stringify(args)}`));
  scrollToEnd(list);
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Only when it differs, or a screen reader would say it again. */
export function setText(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

function setProblem(id, message) {
  setText(id, message || "");
  $(id).hidden = !message;
}

export function ifChanged(part, values, redraw) {
  if (drawn.get(part)?.every((value, at) => value === values[at])) return;
  drawn.set(part, values);
  redraw();
}

function scrollToEnd(list) {
  list.scrollTop = list.scrollHeight;
}
