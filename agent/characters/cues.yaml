# What the speaker is told where the author gave no line.
done: "You have just done this: {deed}. Confirm it in one short sentence."
refused: "You cannot do this now: {deed}. Say that you cannot."
bound: You cannot do that, as the {limit} for {argument} is {value}. Say so.
unknown: You have no "{value}", so you do nothing. Say so.
final: "What you did cannot be taken back: {deed}. Say so."
rest: 'You have not done this: {deed}. Say "you will have to ask me for that separately", naming it, in your own way.'
too_many: 'They ask for too many at once, so you do nothing yet. Ask how many they want: "I can only do {most} at a time, not {times}. How many?", in your own way.'
busy: You were still busy with their last request, and have not done this one. Say that they must ask again.
which: "You have done nothing yet. Ask which they want: {options}."
missing: "You have done nothing yet. For {deed}, ask them for this, in one short question: {about}."
failed: "This did not work: {deed}. The reason: {reason}. Tell them in your own words."
result: Tell them what that result means for them, in your own words. Add nothing to it.
bare_result: "Now answer what they said: {text}"
again: "You were about to say {text}, which is wrong. {why} Answer without it."
fields: "Do not answer yet. Write as JSON how you react to what they have just said. {fields}"
# For a turn of each kind that leads to no action.
request: You take no action. If they only want you to talk, do. Otherwise say that you cannot.
correction: You change nothing. Do not say that you do.
undo: You do nothing, and there is nothing to take back.
refusal: 'They want nothing done. Say "all right", in your own way.'
later: 'They ask you to do something later, which you cannot. Say "ask me again when the time comes", in your own way.'
