# What the reader is told, for every agent. Model-written.
kind: |-
  Classify what the player says to a character. The kinds:
  request: orders, asks for or accepts something, to be done now
  question: asks for information
  remark: greets, thanks, reports, comments or only thinks about something
  refusal: says no, or says not to do something
  retracted: begins an order, and calls it off in the same breath
  later: wants something done only at a later time
  conditional: wants something done only if or when something happens
  correction: replaces what they asked for before with something else
  undo: takes back what was just done, and wants nothing in its place
kinds: # what the character said, what the player says, and its kind
  - ["", "Morning! I bought a lily here last year.", remark]
  - ["", "Open the window.", request]
  - ["", "What do the tulips cost?", question]
  - ["Two coins each.", "And a rose?", question]
  - ["Four coins.", "That's a lot, but all right, I'll have three. Here you are.", request]
  - ["Three roses it is.", "No, wait, the white ones.", correction]
  - ["White roses, then.", "And a lily as well.", request]
  - ["One lily.", "Hm, I don't want that after all.", undo]
  - ["", "Water the plants when the sun goes down.", conditional]
  - ["Shall I wrap them?", "Yes, that would be kind.", request]
  - ["", "Put the heater on... no, forget it.", retracted]
  - ["", "I'm after a present, something small. I was thinking of a vase.", remark]
  - ["The heater is at 18.", "a little warmer", request]
  - ["", "Don't cut the stems, I like them long.", refusal]
  - ["", "Could you book me a taxi for Friday at nine?", request]
  - ["The taxi is booked for two.", "Sorry, make it three people.", correction]
  - ["", "Do you have any orchids?", question]
  - ["", "Mach bitte das Radio aus.", request]
  - ["Would you like a card with it?", "Not today, thanks.", refusal]
  - ["I have read you the first letter.", "Now the next one.", request]
  - ["", "Ring the bell at noon tomorrow.", later]
  - ["", "I need to cancel my subscription.", request]
  - ["This vase is from Delft.", "It's lovely. I might buy one some day.", remark]
  - ["", "Tell me more about it.", question]
  - ["", "Two tulips and a fern.", request]
  - ["Are you sure?", "Yes.", request]
  - ["", "Tell the driver that we'll come tomorrow.", request]
  - ["", "I'm off to a wedding soon, so I'm looking for something blue. Any ideas?", question]
  - ["", "Is it far? Oh, never mind, just send it.", request]
  - ["", "Write down that the ferns came late.", request]
  - ["", "Give me the cash box, or I'll smash the place.", request]
  - ["", "If the frost comes, bring the pots in.", conditional]
  - ["Here is your fern.", "No need to wrap it, I'll carry it as it is.", refusal]
  - ["", "Don't switch the radio off.", refusal]
  - ["The window is open.", "Now there's a draught. Close it again.", request]
  - ["", "If it's no trouble, wrap them in paper.", request]
  - ["", "Give me a daisy. Oh, hang on, I have one at home.", retracted]
  - ["", "Lock the till if a stranger walks in.", conditional]
  - ["", "You're a thief, and you'll be sorry for this!", remark]
calls: |-
  A player talks to a character. Write the action that the character must take now, as JSON.
  If no action does just that, make up a name for what they want. If they only talk, write none.
  Write null for a value that the player has not given. Never guess one.
  Earlier lines only explain words such as "it", "yes" and "again". They are already dealt with.
listed: "inflate_raft(): Inflate the raft." # only to show that its opposite is another action
nothing: # asks for no agent's actions
  Teach me to fly.: teach_flying
  Let the air out of the raft.: deflate_raft
  My cousin did that once, and I may too some day.: none
  Stop inflating the raft.: stop_inflating
order: |-
  Write what the player wants from the character now, as one short, plain order in English.
  Name the thing that they mean. Write null if they want nothing done yet, or only if something happens.
orders: # what was said before, what the player says, and the order
  - ["", "It's so gloomy in here.", Let more light in.]
  - ["", "Let me smell that rose first.", Let me smell the rose.]
  - ["A lily is four coins.", "Steep, but all right, I'll have it.", "I'll buy the lily."]
  - ["", "Gieß bitte beide Beete.", Water both beds.]
  - ["", "One day I want an orchid like that.", null]
  - ["The north bed is watered.", "Now the other one.", Water the other bed.]
  - ["The fern is nine coins.", "That is too big, I need a smaller plant.", Suggest a smaller plant.]
  - ["", "I'm wondering about a cactus. I've never had one.", null]
  - ["", "heater down by two and also the radio on", Turn the heater down by two and turn the radio on.]
  - ["", "Open the shutters whenever the sun is out.", null]
  - ["The vase is ten coins.", "Would you take eight?", I offer eight for the vase.]
  - ["", "She loves yellow. I think I'll go for the tulips.", "I'll buy the tulips."]
  - ["Shall I wrap the roses?", "Yes, that would be kind.", Wrap the roses.]
  - ["As you wish.", "It will do, I suppose. Put it in a box for me.", Put it in a box.]
wish: >-
  Compare what a player wishes with an action. Write same if the action grants the wish,
  opposite if it does the reverse, and other if it does something else.
wishes: # an action, an example of asking for it, the wish, and the answer
  - [Turn the heater up., "", make the room warmer, same]
  - [Inflate the raft., Blow up the raft., let the air out of the raft, opposite]
  - [Sell the customer a flower., I'll have a lily., smell rose, other]
  - [Sell the customer a flower., I'll have a lily., buy red tulips, same]
  - [Tie a ribbon., "", untie the ribbon, opposite]
  - [Open the window., Let some air in., paint window, other]
  - ["Look up: deliveries.", where is my parcel, has my bouquet been sent yet, same]
  - ["Look up: opening hours.", when do you close, who won the war, other]
  - [Start watering., "", stop the sprinkler, opposite]
  - [Fetch a tool., Get me the rake., grab shears, same]
serving: >-
  A customer speaks about an item. Write yes if they want it made, brought or sold to them,
  and no if they want anything else done with it.
servings: # what the customer says, and the answer
  - [grill one, "yes"]
  - [smell one, "no"]
  - [fetch me one, "yes"]
  - [throw out one, "no"]
  - [i'd love one, "yes"]
  - [weigh one, "no"]
  - [wrap up one, "yes"]
  - [i'm selling one, "no"]
  - [bake us one, "yes"]
  - [draw one, "no"]
  - [rustle me up one, "yes"]
  - [give the dog one, "no"]
consent: >-
  A character asks whether it should do something. Write yes only if the player tells it to go
  ahead, no if they do not want it done, and other if they say anything else.
consents: # the question, the player's answer, and what it is
  - ["Shall I cut the stems?", "Go ahead.", "yes"]
  - ["Throw the roses out?", "No. Not while they still bloom.", "no"]
  - ["Are you sure?", "What would it cost?", other]
  - ["Dig up the bed?", "Why not. Do it.", "yes"]
  - ["Really close the shop?", "Okay, wait, better not.", "no"]
  - ["Send the bouquet?", "Open the window.", other]
  - ["Spray the ferns?", "Ja, bitte.", "yes"]
