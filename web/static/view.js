// Draws the call. Whatever came from a caller, a model or a game is set as text, never as markup.

const MAX_ROWS = 200;
const PHASES = {
  loading: "Loading models",
  offline: "Server unreachable",
  idle: "Ready",
  connecting: "Connecting",
  reconnecting: "Reconnecting",
  connected: "Connected",
  listening: "Listening",
  hearing: "Hearing you",
  thinking: "Thinking",
  speaking: "Speaking",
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

export const $ = (id) => document.getElementById(id);

export function showPhase(phase) {
  $("status").dataset.phase = phase;
  $("status").textContent = PHASES[phase];
}

export function showProblem(message) {
  $("problem").textContent = message ?? "";
  $("problem").hidden = !message;
}

export function showEngines({ engines, notices }) {
  $("engines").textContent = Object.values(engines).join("  ·  ");
  $("notice").textContent = notices.join(" ");
  $("notice").hidden = !notices.length;
}

export function showLevels(input, output) {
  $("level").value = Math.sqrt(input);
  $("orb")?.style.setProperty("--input", Math.sqrt(input));
  $("orb")?.style.setProperty("--output", output);
}

export function showState(state) {
  // The innermost objects go on one line each. A string's own line breaks are escaped.
  const indented = JSON.stringify(state, null, 1);
  $("state").value = indented.replace(/(?<=\n +)\{\n[^{}[\]]*\n +\}/g, (flat) => flat.replace(/\n */g, ""));
}

export function showTranscript({ turn_id, text, final }) {
  const line = caption(turn_id, "caller");
  line.textContent = text;
  line.classList.toggle("partial", !final);
  if (!text) line.remove();
  scrollToEnd($("captions"));
}

export function showClause({ reply_id, text }) {
  const line = caption(reply_id, "agent");
  line.textContent = `${line.textContent} ${text}`.trim();
  scrollToEnd($("captions"));
}

export function showReplyDone({ reply_id, status, text, timings }) {
  const line = caption(reply_id, "agent");
  line.textContent = text;
  line.dataset.status = status;
  if (!text) line.remove();
  const rows = timingRows(timings);
  if (rows.length) $("timings").replaceChildren(...rows);
}

export function timingRows(timings) {
  const stages = Object.keys(STAGES).filter((stage) => stage in timings);
  const max = Math.max(1, ...Object.values(timings));
  return stages.flatMap((stage) => [
    element("dt", {}, STAGES[stage]),
    element("dd", {}, element("meter", { max, value: timings[stage] })),
    element("dd", {}, `${timings[stage]} ms`),
  ]);
}

export function showCharacters(names, first) {
  const options = names.map((name) => element("option", { value: name }, name));
  $("character").replaceChildren(element("option", { value: "" }, first), ...options);
  $("characters").hidden = !names.length;
}

export function showVoice({ voice, score, caller, cloned }) {
  $("own-voice").hidden = false;
  if (caller) $("enrolled").textContent = `Recognised as ${caller}.`;
  $("voice").className = "row";
  $("voice").replaceChildren(
    element("b", {}, cloned ? "Your own" : voice),
    element("span", { className: "hint" }, `similarity ${score.toFixed(2)}`),
  );
}

export function showClips({ caller, reply }) {
  $("play-caller").disabled = !caller;
  $("play-reply").disabled = !reply;
}

export function showAction({ name, args }) {
  const parts = [element("b", {}, name), ` ${JSON.stringify(args)}`];
  append($("actions"), element("li", { className: "action" }, ...parts));
  scrollToEnd($("actions"));
}

function caption(id, className) {
  return $(id) ?? append($("captions"), element("li", { id, className }));
}

function append(list, row) {
  list.querySelector(".hint")?.remove();
  if (list.children.length >= MAX_ROWS) list.firstElementChild.remove();
  return list.appendChild(row);
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function scrollToEnd(list) {
  list.scrollTop = list.scrollHeight;
}
