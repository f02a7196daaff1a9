// Keeps the caller's last turn and the last reply, in this page only, to be played one after another.

const MAX_SECONDS = 20;
const MARGIN_MS = 300;

export class Comparison {
  #clips = { caller: null, reply: null };
  #call;
  #rate;
  #stop = () => {};

  constructor(call, onChange) {
    this.#call = call;
    this.#rate = call.ready.audio_out?.rate;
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
      if (final && text && turn?.length) this.#clips.caller = turn.map(({ pcm }) => pcm);
      onChange(this.#clips);
    });
    call.on("reply.started", () => (reply = []));
    call.on("audio", ({ pcm }) => reply.length < MAX_SECONDS * 50 && reply.push(pcm));
    call.on("reply.done", () => {
      if (reply.length) this.#clips.reply = reply;
      onChange(this.#clips);
    });
  }

  /** "caller" or "reply". The microphone is muted meanwhile, so that the agent does not answer it. */
  play(which) {
    this.#stop();
    const samples = this.#clips[which].flatMap((pcm) => [...pcm].map((level) => level / 32768));
    const context = new AudioContext();
    const source = context.createBufferSource();
    source.buffer = context.createBuffer(1, samples.length, this.#rate);
    source.buffer.copyToChannel(Float32Array.from(samples), 0);
    source.connect(context.destination);
    const wasMuted = this.#call.muted;
    this.#call.muted = true;
    this.#stop = source.onended = () => {
      this.#stop = source.onended = () => {};
      this.#call.muted = wasMuted;
      context.close();
    };
    source.start();
  }
}
