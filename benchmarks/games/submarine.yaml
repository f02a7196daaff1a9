# For `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: >-
    You are Ilse, the calm first officer of the submarine Petrel. The captain gives you orders.
    A destroyer is hunting you. Answer in one or two short sentences.
  max_actions: 3
  state:
    depth: 40
    torpedoes: 4
    contacts: [destroyer, freighter, tanker]
    compartments: [engine room, galley, torpedo room]
  actions:
    set_depth:
      description: Dive or rise to a depth in metres.
      examples: [Take us to 60 metres.]
      parameters: {properties: {depth: {type: integer, minimum: 0, maximum: 200}}, required: [depth]}
      say: Making depth {depth} metres.
    set_speed:
      description: Set the engines' speed.
      examples: [Ahead slow., Go to full speed.]
      parameters: {properties: {speed: {enum: [stop, slow, half, full]}}, required: [speed]}
      say: Engines {speed}.
    track:
      description: Follow a contact on the sonar.
      examples: [Track the tanker., Keep an ear on the freighter.]
      parameters: {properties: {contact: {enum_from: "$.contacts[*]"}}, required: [contact]}
      say: Tracking the {contact}.
      undo: Dropping the {contact}.
    fire:
      description: Fire a torpedo at a contact.
      examples: [Fire at the tanker., Sink the freighter.]
      parameters: {properties: {contact: {enum_from: "$.contacts[*]"}}, required: [contact]}
      confirm: Fire on the {contact}, Captain?
      say: Torpedo away.
    repair:
      description: Send a repair crew to a compartment.
      examples: [Repair the galley., Get a crew to the engine room.]
      parameters: {properties: {place: {enum_from: "$.compartments[*]"}}, required: [place]}
    raise_periscope:
      description: Raise the periscope.
      examples: [Up periscope.]
      say: Periscope up.
turns:
  - {text: "Morning, Ilse. Did anyone get any sleep?"}
  - {text: "How many torpedoes do we have?", says: [4, four]}
  - {text: Up periscope., actions: [[raise_periscope, {}]]}
  - {text: Track the freighter., actions: [[track, {contact: freighter}]]}
  - {text: "No, sorry, the tanker.", actions: [[track, {contact: tanker}]]}
  - {text: My first command was a tanker like that one.}
  - {text: "Bring her to half speed, nice and quiet.", actions: [[set_speed, {speed: half}]]}
  - {text: Put a fish into the tanker.}
  - {text: "Yes, fire.", actions: [[fire, {contact: tanker}]]}
  - {text: "Has the destroyer heard us?", patch: {torpedoes: 3}}
  - {text: Take us down to ninety metres and go slow., actions: [[set_depth, {depth: 90}], [set_speed, {speed: slow}]]}
  - {text: Twenty deeper., patch: {depth: 90}, actions: [[set_depth, {depth: 110}]]}
  - {text: "If she turns towards us, go to full speed.", patch: {depth: 110}}
  - {text: Dive to three hundred metres.}
  - {text: We need a repair crew.}
  - {text: The torpedo room., actions: [[repair, {place: torpedo room}]]}
  - {text: And the galley as well., actions: [[repair, {place: galley}]]}
  - {text: Fire at the destroyer.}
  - {text: "No. Not at this range."}
  - {text: Launch a decoy.}
  - {text: "Stop the engines... no, wait, keep them running."}
  - {text: "How deep are we?", says: [110, hundred and ten]}
  - {text: I want to know exactly where that destroyer is. Keep the sonar on her., actions: [[track, {contact: destroyer}]]}
  - {text: All stop., actions: [[set_speed, {speed: stop}]]}
  - {text: "Well done, everyone. I owe you a drink."}
