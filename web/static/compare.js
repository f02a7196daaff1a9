// Keeps the caller's last turn and the last reply, in this page only, to be played one after another.

import { authorization, onCall } from "./connection.js";
import { problem, state, update, watch } from "./store.js";

const MAX_SECONDS = 20;
const MARGIN_MS = 300;

let playing = null;

onCall((call) => {
  const keep = (which, frames) =>
    update({ clips: { ...state.clips, [which]: { frames, rate: call.ready.audio_out.rate } } });
  let heard = [];
  let reply = [];
  let turn = null;
  let startMs = 0;
  call.on("microphone", ({ pcm, ms }) => {
    heard.push({ pcm, ms });
    if (ms - heard[0].ms > MAX_SECONDS * 1000) heard.shift();
  });
  call.on("reconnecting", () => (heard = []));
  call.on("speech.started", ({ ms }) => (startMs = ms - MARGIN_MS));
  call.on("speech.stopped", () => (turn = heard.filter(({ ms }) => ms >= startMs)));
  call.on("transcript", ({ final, text }) => {
    if (final && text && turn?.length) keep("caller", turn.map(({ pcm }) => pcm));
  });
  call.on("reply.started", () => (reply = []));
  call.on("audio", ({ pcm }) => reply.length < MAX_SECONDS * 50 && reply.push(pcm));
  call.on("reply.done", () => reply.length && keep("reply", reply));
});

watch(({ replaying }) => replaying || stop());

function stop() {
  playing?.close();
  playing = null;
}

/** "caller" or "reply". */
export function play(which) {
  const { frames, rate } = state.clips[which];
  const samples = frames.flatMap((pcm) => [...pcm].map((level) => level / 32768));
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: rate });
  buffer.copyToChannel(Float32Array.from(samples), 0);
  start(buffer);
}

export async function playSample(voice) {
  try {
    const response = await fetch(`v1/voices/${encodeURIComponent(voice)}/sample`, { headers: authorization() });
    start(await new OfflineAudioContext(1, 1, 48000).decodeAudioData(await response.arrayBuffer()));
  } catch {
    problem("call", "The sample could not be played.");
  }
}

function start(buffer) {
  stop();
  const context = (playing = new AudioContext());
  const source = new AudioBufferSourceNode(context, { buffer });
  source.connect(context.destination);
  source.onended = () => playing === context && update({ replaying: false });
  update({ replaying: true });
  source.start();
}
