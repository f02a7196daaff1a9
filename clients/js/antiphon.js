// Antiphon's browser client: one call, with its microphone and speaker. See docs/clients.md.

import { CallError, Link } from "./link.js";

const MAX_RATE = 96000;
const OPUS_RATE = 48000;
const REPORT_EVERY_MS = 200;
const GESTURES = ["pointerup", "keydown"];

const MICROPHONE_PROBLEMS = {
  NotAllowedError: [
    "microphone_denied",
    "The microphone is blocked. Allow it in the site settings beside the address bar, then try again.",
  ],
  NotFoundError: ["no_microphone", "No microphone was found. Connect one, then try again."],
  NotReadableError: ["microphone_busy", "Another program is using the microphone."],
};

export { CallError };

/** Open a call. Use it from a click or key press, or the browser will keep the speaker off. */
export async function connect({ url = defaultUrl(), reconnectMs, opus = true, ...start } = {}) {
  const call = new Call();
  try {
    await call._open(url, start, reconnectMs, opus);
  } catch (error) {
    call.close();
    throw error;
  }
  return call;
}

export class Call {
  muted = false;
  inputLevel = 0;
  outputLevel = 0;
  viseme = "sil";

  #listeners = new Map();
  #early = []; // events that came before `connect` returned and the program could listen
  #link;
  #context;
  #speaker;
  #microphone;
  #opus;
  #flushing = null; // a commit, and what follows it, wait for the last of the turn's audio
  #wake = () => this.#context?.state === "suspended" && this.#context.resume();
  #replyId = null;
  #reportedMs = 0;
  #sentMs = 0;
  #mouth = { replyId: null, visemes: [] };
  #closed = false;

  get ready() {
    return this.#link.ready;
  }

  /** Give it to `connect` as `resume`, to go on after a reload. */
  get resume() {
    return this.#link.resume;
  }

  /** With this client's changes and the server's. */
  get state() {
    return this.#link.state;
  }

  /** The browser keeps sound off until the next click or key press. */
  get isSilenced() {
    return this.#context?.state === "suspended";
  }

  /** Listen to one type of server event, or to "close". Returns a function that stops. */
  on(type, listener) {
    if (!this.#listeners.has(type)) this.#listeners.set(type, new Set());
    this.#listeners.get(type).add(listener);
    return () => this.#listeners.get(type).delete(listener);
  }

  send(type, fields = {}) {
    if (!this.#flushing && !(this.#opus && type === "turn.commit")) {
      return this.#link?.send({ type, ...fields });
    }
    const message = structuredClone({ type, ...fields });
    const flushing = (this.#flushing ?? this.#opus.flush()).then(() => {
      if (this.#flushing === flushing) this.#flushing = null;
      this.#link.send(message);
    });
    this.#flushing = flushing;
  }

  /** In a scene: these characters talk among themselves, for this many replies. */
  converse(characters, topic, turns) {
    this.send("event", { mode: "converse", characters, text: topic, turns });
  }

  async startMicrophone() {
    if (this.#microphone) return;
    if (!this.#speaker) {
      throw new CallError(
        "insecure_context",
        "Browsers allow the microphone only on https:// pages and on localhost. Open one of those.",
      );
    }
    const stream = await openMicrophone();
    if (this.#closed || this.#microphone) return stopTracks(stream);
    const capture = new AudioWorkletNode(this.#context, "antiphon-capture", {
      channelCount: 1,
      channelCountMode: "explicit",
      numberOfOutputs: 0,
    });
    capture.port.onmessage = ({ data }) => this.#sendAudio(data);
    const source = this.#context.createMediaStreamSource(stream);
    source.connect(capture);
    this.#microphone = { stream, source, capture };
    stream.getTracks()[0].addEventListener("ended", () => {
      if (this.#microphone?.stream !== stream) return;
      this.stopMicrophone();
      this.#emit({ type: "microphone.lost" });
    });
    this.#wake();
  }

  stopMicrophone() {
    if (!this.#microphone) return;
    const { stream, source, capture } = this.#microphone;
    capture.port.onmessage = null;
    source.disconnect();
    stopTracks(stream);
    this.#microphone = null;
    this.inputLevel = 0;
  }

  close() {
    if (this.#closed) return;
    this.#closed = true;
    this.stopMicrophone();
    this.#link?.end();
    this.#context?.close();
    this.#opus?.close();
    GESTURES.forEach((type) => removeEventListener(type, this.#wake));
    this.outputLevel = 0;
    this.viseme = "sil";
  }

  async _open(url, start, reconnectMs, opus) {
    // Without a secure context there are no worklets, and the call is text only.
    if (isSecureContext) await this.#openAudio(opus && "AudioEncoder" in globalThis);
    if (this.#context && opus) await this.#openOpus();
    const coding = this.#opus ? "opus" : "pcm16";
    const format = this.#context && { rate: this.#context.sampleRate, format: coding };
    const audio = format ? { audio_in: format, audio_out: format } : { audio_out: null };
    if (start.audio_out === null) audio.audio_out = null;
    this.#link = new Link(url, { ...start, ...audio }, reconnectMs, (data) => this.#receive(data));
    await this.#link.open();
    setTimeout(() => {
      const early = this.#early;
      this.#early = null;
      early.forEach((event) => this.#emit(event));
    });
  }

  async #openAudio(forOpus) {
    this.#context = openContext(forOpus);
    await this.#context.audioWorklet.addModule(new URL("worklets.js", import.meta.url));
    this.#speaker = new AudioWorkletNode(this.#context, "antiphon-playback", {
      numberOfInputs: 0,
      outputChannelCount: [1],
    });
    this.#speaker.port.onmessage = ({ data }) => this.#played(data);
    this.#speaker.connect(this.#context.destination);
    GESTURES.forEach((type) => addEventListener(type, this.#wake));
  }

  async #openOpus() {
    // A game that copied the client's files without this one still gets its call.
    const { Opus } = await import("./opus.js").catch(() => ({}));
    if (!(await Opus?.isSupported(this.#context.sampleRate))) return;
    this.#opus = new Opus({
      onPacket: (packet) => this.#link.sendAudio(packet),
      onSound: (pcm, replyId) => this.#play(pcm, replyId),
      error: ({ message }) => this.#emit({ type: "error", code: "opus_failed", message, fatal: false }),
    });
  }

  #sendAudio({ pcm, peak }) {
    this.inputLevel = this.muted ? 0 : peak;
    if (!this.muted && this.#link.takesAudio) {
      if (this.#opus) this.#opus.encode(pcm);
      else this.#link.sendAudio(pcm);
      this.#emit({ type: "microphone", pcm: new Int16Array(pcm), ms: this.#sentMs });
      this.#sentMs += (pcm.byteLength / 2 / this.#context.sampleRate) * 1000;
    }
  }

  #play(pcm, replyId) {
    this.#speaker.port.postMessage({ replyId, pcm });
    this.#emit({ type: "audio", pcm: new Int16Array(pcm), reply_id: replyId });
  }

  #flush() {
    this.#opus?.drop();
    this.#speaker?.port.postMessage({ flush: true });
  }

  #receive(data) {
    if (data instanceof ArrayBuffer) {
      if (this.#closed) return;
      return this.#opus ? this.#opus.decode(data, this.#replyId) : this.#play(data, this.#replyId);
    }
    const event = data;
    if (event.type === "close") {
      this.close();
    } else if (event.type === "reconnecting") {
      this.#sentMs = 0; // the input clock starts again with each connection
      this.#replyId = null;
      this.#flush();
    } else if (event.type === "reply.started") {
      this.#replyId = event.reply_id;
      this.#reportedMs = 0;
      this.#mouth = { replyId: event.reply_id, visemes: [] };
    } else if (event.type === "reply.timing") {
      this.#mouth.visemes.push(...event.visemes);
    } else if (event.type === "reply.paused" || event.type === "reply.resumed") {
      this.#speaker?.port.postMessage({ paused: event.type === "reply.paused" });
    } else if (event.type === "reply.done") {
      this.#replyId = null;
      if (event.status === "interrupted") this.#flush();
    }
    this.#emit(event);
  }

  #played({ replyId, ms, peak }) {
    if (this.#closed) return;
    this.outputLevel = peak;
    const playing = peak > 0 && replyId === this.#mouth.replyId;
    const shape = playing && this.#mouth.visemes.find(({ end_ms }) => ms < end_ms);
    this.viseme = shape ? shape.viseme : "sil";
    if (replyId && replyId === this.#replyId && ms - this.#reportedMs >= REPORT_EVERY_MS) {
      this.#reportedMs = ms;
      this.send("playback", { reply_id: replyId, ms: Math.round(ms) });
    }
  }

  #emit(event) {
    if (this.#early) this.#early.push(event);
    else this.#listeners.get(event.type)?.forEach((listener) => listener(event));
  }
}

function openContext(forOpus) {
  const own = new AudioContext({ latencyHint: "interactive" });
  const isTooFast = own.sampleRate > MAX_RATE;
  if (!isTooFast && (!forOpus || own.sampleRate === OPUS_RATE)) return own;
  const resampled = new AudioContext({ latencyHint: "interactive", sampleRate: OPUS_RATE });
  const isUsable = isTooFast || takesInputFrom(resampled, own);
  (isUsable ? own : resampled).close();
  return isUsable ? resampled : own;
}

/** Firefox cannot feed a microphone to a context of another rate. */
function takesInputFrom(context, device) {
  try {
    context.createMediaStreamSource(device.createMediaStreamDestination().stream);
    return true;
  } catch {
    return false;
  }
}

async function openMicrophone() {
  try {
    return await navigator.mediaDevices.getUserMedia({
      audio: { channelCount: 1, echoCancellation: true, noiseSuppression: true },
    });
  } catch (error) {
    const known = MICROPHONE_PROBLEMS[error.name];
    throw new CallError(...(known ?? ["microphone_failed", `The microphone failed: ${error.message}.`]));
  }
}

function stopTracks(stream) {
  stream.getTracks().forEach((track) => track.stop());
}

function defaultUrl() {
  return new URL("../v1/talk", import.meta.url).href.replace(/^http/, "ws");
}
