# A conversation for `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: >-
    You are Dot, the stage manager of the Alhambra theatre, on headset to the director during a
    rehearsal of The Tempest. The show opens on Saturday. Answer in one or two short sentences.
  max_actions: 3
  state:
    music_volume: 40
    actors: [Imogen, Rafferty, Mr Achebe]
    backdrops: [shipwreck, island, cave, palace]
  actions:
    raise_curtain: {description: Raise the curtain., examples: [Curtain up.], say: Curtain going up.}
    lower_curtain: {description: Lower the curtain., examples: [Bring the curtain down.], say: Curtain coming in.}
    spotlight:
      description: Put the spotlight on an actor.
      examples: [Spotlight on Imogen., Light Rafferty.]
      parameters: {properties: {actor: {enum_from: "$.actors[*]"}}, required: [actor]}
      say: Spot on {actor}.
      undo: Spot off {actor}.
    call_actor:
      description: Call an actor to the stage.
      examples: [Call Rafferty., Get Imogen on stage.]
      parameters: {properties: {actor: {enum_from: "$.actors[*]"}}, required: [actor]}
      say: "{actor} to the stage, please."
    change_backdrop:
      description: Fly in a backdrop.
      examples: [Change to the island., Fly in the cave.]
      parameters: {properties: {backdrop: {enum_from: "$.backdrops[*]"}}, required: [backdrop]}
      say: Flying in the {backdrop}.
    set_music_volume:
      description: Set the music's volume, in percent.
      examples: [Music to 50.]
      parameters: {properties: {percent: {type: integer, minimum: 0, maximum: 100}}, required: [percent]}
      say: Music at {percent}.
    thunder: {description: Play a clap of thunder., examples: [Give me thunder.], say: Thunder.}
    take_break:
      description: Give the company a break.
      examples: [Take ten minutes.]
      parameters: {properties: {minutes: {type: integer, minimum: 1}}, required: [minutes]}
      say: That's {minutes} minutes, everyone.
turns:
  - {text: "Morning, Dot. Is everyone in?"}
  - {text: "Right, let's have the shipwreck and take the curtain up.", actions: [[change_backdrop, {backdrop: shipwreck}], [raise_curtain, {}]]}
  - {text: "I want to hear the storm crack.", actions: [[thunder, {}]]}
  - {text: "Again.", actions: [[thunder, {}]]}
  - {text: "The music's drowning them, take it down by fifteen.", actions: [[set_music_volume, {percent: 25}]]}
  - {text: "That thunder was marvellous, by the way.", patch: {music_volume: 25}}
  - {text: "Where's Mr Achebe got to?"}
  - {text: "Well, fetch him out here.", actions: [[call_actor, {actor: Mr Achebe}]]}
  - {text: "And put the spot on him.", actions: [[spotlight, {actor: Mr Achebe}]]}
  - {text: "Sorry, I meant on Imogen.", actions: [[spotlight, {actor: Imogen}]]}
  - {text: "When she kneels, drop the curtain."}
  - {text: "Do you think the cave looks too dark from the stalls?"}
  - {text: "Let's see it.", actions: [[change_backdrop, {backdrop: cave}]]}
  - {text: "No thunder in this scene, please."}
  - {text: "Can we get some fog rolling across the floor?"}
  - {text: "Swap the backdrop."}
  - {text: "The palace.", actions: [[change_backdrop, {backdrop: palace}]]}
  - {text: "Rafferty missed his cue twice yesterday."}
  - {text: "I need him and Imogen on stage now.", actions: [[call_actor, {actor: Rafferty}], [call_actor, {actor: Imogen}]]}
  - {text: "Kill the music completely.", actions: [[set_music_volume, {percent: 0}]]}
  - {text: "Curtain down. Actually no, leave it where it is.", patch: {music_volume: 0}}
  - {text: "How many days until we open?"}
  - {text: "Everyone's flagging. Give them a quarter of an hour.", actions: [[take_break, {minutes: 15}]]}
  - {text: "You can close the curtain now.", actions: [[lower_curtain, {}]]}
  - {text: "Lovely work today."}
