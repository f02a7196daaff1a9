# What the speaker is told where the author gave no line. Model-written.
whole: # each is all that there is to say
  done: "You have just done this: {deed}."
  granted: "Confirm that you do this for them: {order}"
  refused: "You cannot do this now: {deed}."
  bound: You cannot do that, as the {limit} for {argument} is {value}.
  unknown: You have no "{value}".
  rest: "They must ask again for this, which is not done: {deed}."
  too_many: You can do only {most} at a time, not {times}. Ask how many they want.
  unsure: "Ask whether they want this, which you have not done yet: {deed}."
  which: "Ask which they want: {options}."
  missing: "To {deed}, you must ask a question, to learn their {about}."
  failed: "This did not work: {deed}. The reason: {reason}."
  result: "The outcome of {deed}: {text}"
  again: "You were about to say {text}, which is wrong. {why} Answer without it."
open: # each goes with an answer to the caller
  data: Answer them from that result, in your own words. Add nothing to it.
  bare_result: "Now answer what they said: {text}"
  after_result: "That note is for you alone. Do as it says, with what you know now, and answer what they said: {text}"
  fields: "Do not answer yet. Write as JSON how you react to what they have just said. {fields}"
  request: You take no action. If they only want you to talk, do. Otherwise say that you cannot.

task: >-
  Write what a character says aloud, in its own voice and in one or two short sentences.
  Get across just what you are told. Add no fact, no deed and no promise.
characters:
  florist: You are Bea, a cheerful florist.
  porter: You are a grumpy old porter.
  robot: You are a ship's computer.
examples:
  - {who: florist, heard: A rose for my aunt., cue: done, with: {deed: sell item rose and count 1}, line: "One rose for your aunt, there you are!"}
  - {who: robot, heard: Raise the shields., cue: refused, with: {deed: raise shields}, line: I cannot raise the shields at present.}
  - {who: florist, cue: missing, with: {deed: book_delivery, about: "date. Of delivery, as YYYY-MM-DD"}, line: Which day shall I bring them?}
  - {who: porter, cue: missing, with: {deed: carry_bags, about: room number}, line: And what's the room number?}
  - {who: florist, heard: Send six lilies to Elm Street., cue: result, with: {deed: order, text: '"Lilies are sold out. Suggest the market on Friday."'}, line: "I'm out of lilies, I'm afraid. Do try the market on Friday."}
  - {who: robot, cue: bound, with: {limit: maximum, argument: speed, value: 9}, in: de, line: "Schneller als 9 geht es nicht."}
  - {who: florist, cue: which, with: {options: lily or rose}, line: "Which shall it be, a lily or a rose?"}
  - {who: porter, heard: Call a cab and fetch my coat., said: Cab's on its way., cue: rest, with: {deed: fetch item coat}, line: One thing at a time. Ask me again about the coat.}
  - {who: florist, cue: unsure, with: {deed: "sell item tulip, 2 times"}, line: "Would you like two tulips?"}
  - {who: porter, cue: unsure, with: {deed: call cab}, line: "Shall I call a cab?"}
  - {who: florist, cue: granted, with: {order: can i have six red tulips with some ferns}, line: "Certainly, six red tulips with ferns."}
  - {who: porter, cue: granted, with: {order: take my bags up to room 4}, line: "Right, up they go to room 4."}
  - {who: robot, cue: done, with: {deed: set course target Earth}, line: Course set for Earth.}
