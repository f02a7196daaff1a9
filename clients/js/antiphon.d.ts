// Types for antiphon.js. The fields are those of the wire protocol: see docs/protocol.md.

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };
export type JsonObject = { [key: string]: Json };
export type Ref = string | number;

export type Viseme =
  | "sil" | "PP" | "FF" | "TH" | "DD" | "kk" | "CH" | "SS"
  | "nn" | "RR" | "aa" | "E" | "ih" | "oh" | "ou";

export type Step = "scene" | "fast_path" | "reader" | "understood" | "not_done" | "check" | "review" | "topic";

export interface StartOptions {
  /** Defaults to the server that this module was loaded from. */
  url?: string;
  /** From `POST /v1/tokens`. A function is asked again for each reconnection. */
  token?: string | (() => string | Promise<string>);
  /** How long to try to resume a dropped call. By default as long as the server keeps it; 0 for not at all. */
  reconnectMs?: number;
  /** `false` sends PCM even where the browser has Opus. */
  opus?: boolean;
  /** An earlier call's `resume`. */
  resume?: { token: string; seq: number };
  agent?: string | JsonObject;
  state?: JsonObject;
  turn_detection?: "auto" | "manual";
  language?: string;
  /** Such as "Asia/Tokyo", for "tomorrow at seven". By default the server's. */
  time_zone?: string;
  voice?: string;
  consent?: boolean;
  /** The game's id for this player, for agents with `memory`. A token's own takes its place. */
  player?: string | number;
  /** Sends a "reply.trace" before each "reply.done". */
  trace?: boolean;
  /** `null` for text only. The audio formats are otherwise the browser's own. */
  audio_out?: null;
}

export interface Ready {
  session_id: string;
  resume_token: string;
  resumed: boolean;
  audio_out: { rate: number; format: string } | null;
  engines: Record<string, string>;
  notices: string[];
  agent: string | null;
  characters: string[];
  /** Of the agent itself, if it speaks and has characters. */
  name: string | null;
  state: JsonObject | null;
  missed: number;
  player_name: string | null;
  /** What the credential allows. */
  grants: string[];
  scene: boolean;
  resume_window_s: number;
}

interface Timed {
  start_ms: number;
  end_ms: number;
}

export interface Events {
  /** From the client: the connection dropped. "session.ready" or "close" follows. */
  reconnecting: {};
  "session.ready": Ready;
  "session.exported": { data: string; part: number; parts: number; ref?: Ref };
  "session.imported": { ref?: Ref };
  "speech.started": { ms: number; turn_id: string };
  "speech.stopped": { ms: number; turn_id: string };
  transcript: { turn_id: string; text: string; final: boolean; language: string | null; ref?: Ref };
  "voice.matched": { voice: string; score: number; caller: string | null; cloned: boolean };
  "reply.started": {
    reply_id: string;
    turn_id: string | null;
    character: string | null;
    voice: string;
    fields: JsonObject;
    ref?: Ref;
  };
  notice: { message: string };
  "state.patched": { patch: Record<string, unknown> };
  "reply.paused": { reply_id: string };
  "reply.resumed": { reply_id: string };
  action: {
    id: string;
    reply_id: string;
    name: string;
    args: JsonObject;
    state_version: Ref;
    needs_result: boolean;
    amends: string | null;
    amended_args: JsonObject | null;
    character: string | null;
  };
  "action.undo": { id: string; reply_id: string; name: string; args: JsonObject; character: string | null };
  /** That topic's answer was heard to its end. */
  topic: { name: string; character: string | null; reply_id: string };
  "reply.text": { reply_id: string; text: string };
  "reply.timing": {
    reply_id: string;
    words: (Timed & { text: string })[];
    visemes: (Timed & { viseme: Viseme })[];
    estimated: boolean;
  };
  "reply.trace": {
    reply_id: string;
    character: string | null;
    heard: string;
    state: JsonObject;
    timings: Record<string, number>;
    candidates: { name: string; score: number; ruled_out: string | null }[];
    topic: string | null;
    steps: Partial<Record<Step, string[]>>;
    knowledge: { text: string; title: string; score: number }[];
    memories: { id: string; kind: "told" | "deed" | "event"; text: string; at: number; name: string | null }[];
    prompt: { role: string; content: string }[];
    dropped: { text: string; why: string }[];
  };
  "reply.done": {
    reply_id: string;
    status: "completed" | "interrupted" | "failed";
    text: string;
    timings: Record<string, number>;
  };
  "voice.enrolled": { voice: string; name: string; new: boolean };
  "voice.forgotten": { voices: string[]; ref?: Ref };
  "session.updated": { voice: string; turn_detection: "auto" | "manual"; ref?: Ref };
  /** From the client: it was unplugged, or its permission was taken back. */
  "microphone.lost": {};
  /** From the client: samples as they are received, and as they are sent. `ms` is the input clock. */
  audio: { pcm: Int16Array; reply_id: string };
  microphone: { pcm: Int16Array; ms: number };
  pong: { busy: boolean; ref?: Ref };
  error: { code: string; message: string; fatal: boolean; ref?: Ref };
  /** From the client: the call is over. `expected` if `close()` did it. */
  close: { code: number; reason: string; expected: boolean };
}

export interface Messages {
  text: { text: string };
  "turn.commit": {};
  "turn.discard": {};
  "state.set": { state: JsonObject; version?: Ref };
  "state.patch": { patch: JsonObject; version?: Ref };
  event: {
    text: string;
    mode?: "remember" | "react" | "say" | "converse";
    /** For "converse". */
    characters?: (string | null)[];
    turns?: number;
    character?: string;
    interruptible?: boolean;
    expires_ms?: number;
  };
  "character.select": { character: string | null };
  "action.result": { id: string; ok?: boolean; result?: Json; patch?: JsonObject };
  "reply.cancel": {};
  "voice.enroll": { name: string; consent: true };
  "voice.forget": {};
  "session.update": { voice?: string; turn_detection?: "auto" | "manual"; consent?: boolean };
  "session.export": {};
  "session.import": { data: string };
  ping: {};
}

export class CallError extends Error {
  code: string;
}

export class Call {
  private constructor();
  readonly ready: Ready;
  /** With this client's changes and the server's. */
  readonly state: JsonObject | undefined;
  /** Give it to `connect` as `resume`, to go on after a reload. */
  readonly resume: { token: string; seq: number };
  /** The browser keeps sound off until the next click or key press. */
  readonly isSilenced: boolean;
  /** While true, the microphone stays open and nothing is sent. */
  muted: boolean;
  /** Recent peaks, from 0 to 1. */
  readonly inputLevel: number;
  readonly outputLevel: number;
  /** The mouth shape of the sound that is playing now. */
  readonly viseme: Viseme;
  /** Returns a function that stops listening. */
  on<T extends keyof Events>(type: T, listener: (event: Events[T] & { type: T }) => void): () => void;
  send<T extends keyof Messages>(type: T, fields?: Messages[T] & { ref?: Ref }): void;
  startMicrophone(): Promise<void>;
  stopMicrophone(): void;
  converse(characters: (string | null)[], topic: string, turns?: number): void;
  close(): void;
}

/** Use it from a click or key press, or the browser will keep the speaker off. */
export function connect(options?: StartOptions): Promise<Call>;
