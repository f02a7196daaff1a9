// Errors in a player's words. Any other keeps the server's message.

const NO_ANSWER = "That could not be answered. Please try again.";
export const NOT_HEARD = "The connection dropped before that was heard. Please say it again.";
const WORDS = {
  cannot_connect: "The server cannot be reached. Try again in a moment.",
  not_ready: "The server is still starting. Try again in a moment.",
  restarting: "The server is restarting. Try again in a moment.",
  server_full: "The server is busy with other callers. Try again in a minute.",
  superseded: "This call went on in another tab.",
  idle_timeout: "The call ended after a long silence.",
  turn_too_long: "That was too long for one turn, so it was answered in parts.",
  audio_too_short: "Talk a little more first: a few sentences are enough.",
  audio_silent: "Nothing of your voice was heard yet. Say a few sentences first.",
  audio_clipped: "Your microphone is too loud. Turn it down, say a few sentences, and try again.",
  bad_model_output: NO_ANSWER,
  engine_busy: NO_ANSWER,
  engine_failed: NO_ANSWER,
  engine_timeout: NO_ANSWER,
  engine_unreachable: NO_ANSWER,
};

export const inWords = ({ code, message }) => WORDS[code] ?? message;
