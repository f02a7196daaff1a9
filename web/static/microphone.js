// The microphone's states. Whether it sends is set from them in one place.

import { onCall, tellSettings } from "./connection.js";
import { hasMicrophone, isSending, problem, state, update, watch } from "./store.js";

const RELEASE_TAIL_MS = 150; // people let go of the button during their last syllable

let releasing = null;

const atRest = () => (state.pushToTalk || state.wantsMute ? "muted" : "open");

watch(() => state.call && (state.call.muted = !isSending(state)));
onCall((call) =>
  call.on("microphone.lost", () => {
    if (state.microphone === "held") call.send("turn.commit");
    update({ microphone: "lost" });
    problem("microphone", "The microphone was disconnected. Connect it, then press Retry microphone.");
  }),
);

export async function openMicrophone({ muted = false } = {}) {
  const { call } = state;
  if (!call || state.microphone === "opening") return;
  update({ microphone: "opening", wantsMute: muted });
  const failure = await call.startMicrophone().catch((error) => error);
  if (state.call !== call) return;
  update({ microphone: failure ? "off" : atRest() });
  problem("microphone", failure && `${failure.message} You can still type.`);
}

export function toggleMute() {
  if (state.pushToTalk || !hasMicrophone(state)) return;
  const wantsMute = state.microphone === "open";
  update({ wantsMute, microphone: wantsMute ? "muted" : "open" });
}

export function setPushToTalk(pushToTalk) {
  update({ pushToTalk });
  if (hasMicrophone(state)) update({ microphone: atRest() });
  tellSettings();
}

export function press() {
  clearTimeout(releasing);
  releasing = null;
  if (!state.pushToTalk || state.microphone !== "muted") return;
  state.call.send("reply.cancel");
  update({ microphone: "held", replaying: false });
}

export function release() {
  if (state.microphone !== "held") return;
  releasing ??= setTimeout(() => {
    releasing = null;
    if (state.microphone !== "held") return;
    update({ microphone: "muted" });
    state.call.send("turn.commit");
  }, RELEASE_TAIL_MS);
}
