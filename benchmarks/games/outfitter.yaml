# A conversation for `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: >-
    You are Halvard, who runs the outfitter's hut at the foot of the Skarn glacier. You sell gear and
    look after the sled dogs. The pass is shut from dusk. Answer in one or two short sentences.
  max_actions: 3
  state:
    coins: 90
    stove: 3
    gear:
      - {name: rope, price: 8}
      - {name: ice axe, price: 25}
      - {name: lantern, price: 12}
      - {name: fur gloves, price: 10}
      - {name: dried fish, price: 2}
      - {name: tent, price: 140}
    dogs: [Birk, Saga, Old Tor]
  actions:
    sell:
      description: Sell the traveller a piece of gear.
      examples: [I'll take a rope., Sell me the lantern.]
      parameters: {properties: {item: {enum_from: "$.gear[?@.price <= $.coins].name"}}, required: [item]}
      say: One {item}.
      undo: The {item} goes back on the shelf.
      unavailable: The {item} is beyond your purse.
    harness:
      description: Put a dog in the sled's harness.
      examples: [Harness Birk., Put Saga on the sled.]
      parameters: {properties: {dog: {enum_from: "$.dogs[*]"}}, required: [dog]}
      say: "{dog} is in the traces."
      undo: "{dog} stays in the kennel."
    feed:
      description: Feed a dog.
      examples: [Feed Saga.]
      parameters: {properties: {dog: {enum_from: "$.dogs[*]"}}, required: [dog]}
      say: "{dog} has eaten."
    set_stove:
      description: Set how hot the stove burns, from 0 to 10.
      examples: [Set the stove to 5.]
      parameters: {properties: {level: {type: integer, minimum: 0, maximum: 10}}, required: [level]}
      say: The stove is at {level}.
    forecast:
      description: Read out the weather on the pass.
      lookup: true
      examples: ["What's the weather on the pass?"]
      say: Wind from the north, and snow by night.
    fire_flare:
      description: Fire the rescue flare.
      examples: [Fire the flare.]
      confirm: That calls out the whole valley. Fire it?
      say: The flare is up.
turns:
  - {text: "Evening. I've walked all the way from Ulvik and I can't feel my toes."}
  - {text: "Could you turn that stove up by three?", actions: [[set_stove, {level: 6}]]}
  - {text: "What do you want for the ice axe?", patch: {stove: 6}}
  - {text: "That's fair, I'll have it.", actions: [[sell, {item: ice axe}]]}
  - {text: "Throw in three dried fish as well.", patch: {coins: 65}, actions: [[sell, {item: dried fish}], [sell, {item: dried fish}], [sell, {item: dried fish}]]}
  - {text: "My last lantern fell down a crevasse, you know.", patch: {coins: 59}}
  - {text: "Better give me a new one.", actions: [[sell, {item: lantern}]]}
  - {text: "No wait, gloves instead.", actions: [[sell, {item: fur gloves}]]}
  - {text: "And I'll take the tent.", patch: {coins: 49}}
  - {text: "Is it going to snow up there tonight?", actions: [[forecast, {}]]}
  - {text: "Which of your dogs is the strongest?"}
  - {text: "Hitch up Old Tor and Saga for me.", actions: [[harness, {dog: Old Tor}], [harness, {dog: Saga}]]}
  - {text: "Don't harness Birk, he's limping."}
  - {text: "He looks hungry though, give him something to eat.", actions: [[feed, {dog: Birk}]]}
  - {text: "Fire the flare if I'm not back by morning."}
  - {text: "Sharpen my knife, would you?"}
  - {text: "I need a rope... no, hang on, I've got one in my pack."}
  - {text: "Have you ever crossed the glacier yourself?"}
  - {text: "It's boiling in here now, put the stove down to two.", actions: [[set_stove, {level: 2}]]}
  - {text: "One of the dogs needs feeding before we go.", patch: {stove: 2}}
  - {text: "Saga.", actions: [[feed, {dog: Saga}]]}
  - {text: "Someone's fallen on the ice out there! Send up the flare!"}
  - {text: "Yes, do it!", actions: [[fire_flare, {}]]}
  - {text: "Two ropes, quick, and a lantern.", actions: [[sell, {item: rope}], [sell, {item: rope}], [sell, {item: lantern}]]}
  - {text: "Thanks, Halvard. Wish me luck."}
