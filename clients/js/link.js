// The client's socket, which resumes its call by itself when the connection drops.

const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;
const LEAST_RECONNECT_MS = 60000;
const START_TIMEOUT_MS = 30000;
const PING_EVERY_MS = 10000; // browsers take minutes to notice a dead network by themselves
const SILENT_PINGS = 3;
const MAX_REMEMBERED = 100; // actions, results, and messages that wait for a connection
const MAX_UNSENT_BYTES = 1 << 20; // beyond this the network has stalled, and audio is dropped
const FINAL_CLOSE_CODES = [1000, 1008, 1009];
const PASSING = new Set([
  "cannot_connect", "slow_client", "not_ready", "restarting", "server_full", "storage_failed",
]);

export class CallError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export class Link {
  ready = null;

  #url;
  #start;
  #reconnectMs;
  #deliver;
  #socket;
  #connected = false;
  #ended = false;
  #seq = 0;
  #missed = 0;
  #state;
  #resumedWith; // the state may change again before the call has caught up
  #actions = [];
  #results = [];
  #unheard = [];
  #waiting = [];
  #refs = 0;
  #silentPings = 0;
  #pinger;

  /** `deliver` gets each event or ArrayBuffer, "reconnecting" for a drop, and "close" at the end. */
  constructor(url, start, reconnectMs, deliver) {
    this.#url = url;
    this.#start = start;
    this.#state = structuredClone(start.state);
    this.#reconnectMs = reconnectMs;
    this.#deliver = deliver;
  }

  async open() {
    await this.#dial({});
    this.#reconnectMs ??= Math.max(LEAST_RECONNECT_MS, 1000 * (this.ready.resume_window_s ?? 0));
    this.#state ??= this.ready.state ?? undefined;
    this.#pinger = setInterval(() => this.#ping(), PING_EVERY_MS);
  }

  get resume() {
    return { token: this.ready.resume_token, seq: this.#seq };
  }

  get state() {
    return this.#state;
  }

  get takesAudio() {
    return this.#connected && this.#socket.bufferedAmount < MAX_UNSENT_BYTES;
  }

  send(fields) {
    const message = JSON.parse(JSON.stringify(fields)); // the program may change its objects later
    if (message.type === "state.set") this.#state = message.state;
    else if (message.patch && this.#state) this.#state = patched(this.#state, message.patch);
    if (message.turn_detection) this.#start.turn_detection = message.turn_detection;
    if (message.type === "text") {
      message.ref ??= `client-${++this.#refs}`;
      remember(this.#unheard, message);
    } else if (message.type === "action.result") {
      // Its patch is in the state by now, and could only undo a later one.
      remember(this.#results, this.#state ? { ...message, patch: undefined } : message);
    } else if (!this.#connected && !(this.#state && message.type.startsWith("state."))) {
      remember(this.#waiting, message);
    }
    if (this.#connected) this.#socket.send(JSON.stringify(message));
  }

  sendAudio(frame) {
    if (this.takesAudio) this.#socket.send(frame);
  }

  end() {
    this.send({ type: "session.end" });
    this.#ended = true;
    clearInterval(this.#pinger);
    this.#socket?.close();
  }

  async #dial(more) {
    const { token, ...start } = this.#start;
    start.token = typeof token === "function" ? await token() : token;
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.binaryType = "arraybuffer";
    await new Promise((resolve, reject) => {
      const fail = (code = "cannot_connect", message = `Cannot reach ${this.#url}.`) => {
        reject(new CallError(code, message));
        socket.close();
      };
      const timer = setTimeout(fail, START_TIMEOUT_MS);
      socket.onopen = () => socket.send(JSON.stringify({ type: "session.start", ...start, ...more }));
      socket.onclose = () => fail();
      socket.onmessage = ({ data }) => {
        clearTimeout(timer);
        const event = JSON.parse(data);
        if (event.type === "error" || this.#ended) return fail(event.code, event.message);
        socket.onmessage = ({ data }) => this.#receive(data);
        socket.onclose = ({ code, reason }) => this.#dropped(code, reason);
        this.#resumedWith = more.resume ? more.state : this.#state;
        this.#started(event);
        resolve();
      };
    });
  }

  #started(ready) {
    const isFirst = !this.ready;
    this.ready = ready;
    this.#seq = ready.seq;
    this.#missed = ready.missed;
    this.#silentPings = 0;
    if (!ready.resumed) this.#results = [];
    if (!isFirst) this.#deliver(ready);
    if (!this.#missed) this.#catchUp();
  }

  #catchUp() {
    this.#connected = true;
    if (this.#state !== this.#resumedWith) this.send({ type: "state.set", state: this.#state });
    for (const message of [...this.#results, ...this.#waiting.splice(0), ...this.#unheard]) {
      this.#socket.send(JSON.stringify(message));
    }
  }

  #receive(data) {
    this.#silentPings = 0;
    if (data instanceof ArrayBuffer) return this.#deliver(data);
    const event = JSON.parse(data);
    this.#seq = event.seq;
    if (event.type === "transcript" || event.type === "error") {
      const at = this.#unheard.findIndex(({ ref }) => ref === event.ref);
      if (at >= 0) this.#unheard.splice(at, 1);
    }
    if (event.type === "state.patched" && this.#state) this.#state = patched(this.#state, event.patch);
    if (this.#missed && --this.#missed === 0) this.#catchUp();
    if (event.type === "action" || event.type === "action.undo") {
      if (this.#actions.includes(event.type + event.id)) return;
      remember(this.#actions, event.type + event.id);
    }
    const isPassing = this.#reconnectMs && event.fatal && PASSING.has(event.code);
    if (!isPassing && event.ref !== "client-ping") this.#deliver(event);
  }

  #ping() {
    if (!this.#connected) return;
    if (this.#silentPings++ < SILENT_PINGS) return this.send({ type: "ping", ref: "client-ping" });
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#dropped(1006, "");
  }

  async #dropped(code, reason) {
    this.#connected = false;
    const isFinal = FINAL_CLOSE_CODES.includes(code) && !PASSING.has(reason);
    const deadline = Date.now() + (isFinal || this.#ended ? 0 : this.#reconnectMs);
    if (Date.now() < deadline) this.#deliver({ type: "reconnecting" });
    for (let delay = FIRST_RETRY_MS; Date.now() < deadline && !this.#ended; delay *= 2) {
      const wait = Math.min(delay, LONGEST_RETRY_MS) * (0.5 + Math.random()); // callers spread out
      await new Promise((resolve) => setTimeout(resolve, wait));
      try {
        return await this.#dial({ resume: this.resume, state: this.#state });
      } catch (error) {
        if (error.code === "bad_message" && this.#state) this.#state = undefined; // never taken
        else if (error instanceof CallError && !PASSING.has(error.code)) break;
      }
    }
    clearInterval(this.#pinger);
    this.#deliver({ type: "close", code, reason, expected: this.#ended });
  }
}

function remember(list, item) {
  if (list.push(item) > MAX_REMEMBERED) list.shift();
}

/** RFC 7386. */
export function patched(target, patch) {
  if (patch?.constructor !== Object) return patch;
  const merged = new Map(target?.constructor === Object ? Object.entries(target) : []);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, patched(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}
