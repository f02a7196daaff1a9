// Opus through WebCodecs, where the browser has it.

const SOUND = { codec: "opus", sampleRate: 48000, numberOfChannels: 1 };
const ENCODING = { ...SOUND, bitrate: 32000, opus: { frameDuration: 20000 } };

export class Opus {
  #encoder;
  #decoder;
  #decoding = []; // each packet's reply, or null once it has been dropped
  #sent = 0;

  static async isSupported(rate) {
    if (rate !== SOUND.sampleRate || !globalThis.AudioEncoder || !globalThis.AudioDecoder) return false;
    const answers = [AudioEncoder.isConfigSupported(ENCODING), AudioDecoder.isConfigSupported(SOUND)];
    return (await Promise.all(answers)).every(({ supported }) => supported);
  }

  constructor({ onPacket, onSound, error }) {
    this.#encoder = new AudioEncoder({ output: (chunk) => onPacket(bytesOf(chunk)), error });
    this.#encoder.configure(ENCODING);
    this.#decoder = new AudioDecoder({
      output: (sound) => {
        const [pcm, replyId] = [samplesOf(sound), this.#decoding.shift()];
        if (replyId) onSound(pcm, replyId);
      },
      error,
    });
    this.#decoder.configure(SOUND);
  }

  encode(pcm) {
    const numberOfFrames = pcm.byteLength / 2;
    const timestamp = (this.#sent / SOUND.sampleRate) * 1e6;
    const sound = new AudioData({ ...SOUND, format: "s16", numberOfFrames, timestamp, data: pcm });
    this.#encoder.encode(sound);
    sound.close();
    this.#sent += numberOfFrames;
  }

  /** Resolves once all that was given has come out as packets. */
  flush() {
    return this.#encoder.flush().catch(() => {}); // it was closed meanwhile
  }

  decode(packet, replyId) {
    this.#decoding.push(replyId);
    this.#decoder.decode(new EncodedAudioChunk({ type: "key", timestamp: 0, data: packet }));
  }

  drop() {
    this.#decoding.fill(null);
  }

  close() {
    for (const codec of [this.#encoder, this.#decoder]) if (codec.state !== "closed") codec.close();
  }
}

function bytesOf(chunk) {
  const packet = new ArrayBuffer(chunk.byteLength);
  chunk.copyTo(packet);
  return packet;
}

function samplesOf(sound) {
  const levels = new Float32Array(sound.numberOfFrames);
  sound.copyTo(levels, { planeIndex: 0, format: "f32-planar" });
  sound.close();
  return Int16Array.from(levels, (level) => Math.max(-1, Math.min(1, level)) * 32767).buffer;
}
