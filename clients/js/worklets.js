// The audio thread's half of the client: microphone frames out, gapless playback in.

const FRAME_SECONDS = 0.02;

class Capture extends AudioWorkletProcessor {
  frame = new Int16Array(Math.round(sampleRate * FRAME_SECONDS));
  filled = 0;
  peak = 0;

  process([[samples]]) {
    for (const sample of samples ?? []) {
      this.frame[this.filled++] = Math.max(-1, Math.min(1, sample)) * 32767;
      this.peak = Math.max(this.peak, Math.abs(sample));
      if (this.filled === this.frame.length) {
        this.port.postMessage({ pcm: this.frame.buffer, peak: this.peak });
        this.filled = this.peak = 0;
      }
    }
    return true;
  }
}

class Playback extends AudioWorkletProcessor {
  queue = []; // the server sends at most 300 ms ahead of what has played
  offset = 0;
  replyId = null;
  played = 0;
  paused = false;
  sinceReport = 0;
  peak = 0;

  constructor() {
    super();
    this.port.onmessage = ({ data }) => {
      if (data.flush) {
        this.queue = [];
        this.offset = 0;
        this.paused = false;
      } else if ("paused" in data) {
        this.paused = data.paused;
      } else {
        this.queue.push({ replyId: data.replyId, pcm: new Int16Array(data.pcm) });
      }
    };
  }

  process(_inputs, [[output]]) {
    for (let i = 0; i < output.length && this.queue.length && !this.paused; i++) {
      const { replyId, pcm } = this.queue[0];
      if (replyId !== this.replyId) {
        this.replyId = replyId;
        this.played = 0;
      }
      output[i] = pcm[this.offset++] / 32768;
      this.peak = Math.max(this.peak, Math.abs(output[i]));
      this.played++;
      if (this.offset >= pcm.length) {
        this.queue.shift();
        this.offset = 0;
      }
    }
    this.sinceReport += output.length;
    if (this.sinceReport >= sampleRate * FRAME_SECONDS) {
      const ms = (this.played / sampleRate) * 1000;
      this.port.postMessage({ replyId: this.replyId, ms, peak: this.peak });
      this.sinceReport = this.peak = 0;
    }
    return true;
  }
}

registerProcessor("antiphon-capture", Capture);
registerProcessor("antiphon-playback", Playback);
