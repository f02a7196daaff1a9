# A conversation for `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: >-
    You are Wren, a dry-witted hacker in a van outside the Halberd Museum. You talk to a burglar
    through an earpiece. The prize is the Amber Clock, on the top floor. Answer in one or two short sentences.
  max_actions: 3
  state:
    battery: 70
    drone_height: 10
    cameras: [lobby camera, gallery camera, vault camera]
    doors: [service door, gallery door, roof hatch]
    guards: [Petrov, Lindqvist]
  sees: [battery, drone_height, guards]
  actions:
    loop_camera:
      description: Make a camera show an empty room.
      examples: [Loop the lobby camera., Blind the vault camera.]
      parameters: {properties: {camera: {enum_from: "$.cameras[*]"}}, required: [camera]}
      say: The {camera} is on a loop.
      undo: The {camera} is live again.
    unlock:
      description: Unlock a door.
      examples: [Unlock the service door., Get the roof hatch open.]
      parameters: {properties: {door: {enum_from: "$.doors[*]"}}, required: [door]}
      say: The {door} is unlocked.
    lock:
      description: Lock a door.
      examples: [Lock the gallery door.]
      parameters: {properties: {door: {enum_from: "$.doors[*]"}}, required: [door]}
      say: The {door} is locked.
    distract:
      description: Draw a guard away with a false radio call.
      examples: [Distract Petrov., Get Lindqvist out of my way.]
      parameters: {properties: {guard: {enum_from: "$.guards[*]"}}, required: [guard]}
      say: "{guard} is off chasing ghosts."
    set_drone_height:
      description: Fly the drone to a height in metres.
      examples: [Take the drone to 20 metres.]
      parameters: {properties: {height: {type: integer, minimum: 0, maximum: 100}}, required: [height]}
      say: Drone at {height} metres.
    cut_power:
      description: Cut the power to the whole building.
      examples: [Cut the power., Kill the lights.]
      confirm: That also starts the police timer. Are you sure?
      say: Lights out.
    call_driver:
      description: Call the getaway driver to the back alley.
      examples: [Call the driver., Bring the car round.]
      say: The car is on its way.
turns:
  - {text: "Wren, are you hearing me all right?"}
  - {text: How many guards are on tonight?}
  - {text: Unlock the service door., actions: [[unlock, {door: service door}]]}
  - {text: "I'm in. Lock it behind me.", actions: [[lock, {door: service door}]]}
  - {text: "Last time you looped the wrong camera and I spent a night in a cell."}
  - {text: Take care of the camera in the lobby., actions: [[loop_camera, {camera: lobby camera}]]}
  - {text: And the gallery one., actions: [[loop_camera, {camera: gallery camera}]]}
  - {text: Could they notice a looped camera?}
  - {text: I need a guard distracted.}
  - {text: Petrov., actions: [[distract, {guard: Petrov}]]}
  - {text: Now the other one., actions: [[distract, {guard: Lindqvist}]]}
  - {text: Put the drone up at thirty metres., actions: [[set_drone_height, {height: 30}]]}
  - {text: Ten higher., patch: {drone_height: 30}, actions: [[set_drone_height, {height: 40}]]}
  - {text: "If Petrov comes back, lock the gallery door.", patch: {drone_height: 40}}
  - {text: "Open the gallery door and loop the vault camera.", actions: [[unlock, {door: gallery door}], [loop_camera, {camera: vault camera}]]}
  - {text: "This clock is uglier than in the photos."}
  - {text: Cut the power.}
  - {text: "Hm. No, leave it on."}
  - {text: Can you wire me some money?}
  - {text: "Unlock the roof... wait, no, not yet."}
  - {text: "All right, kill the power after all."}
  - {text: "Yes, do it.", actions: [[cut_power, {}]]}
  - {text: "I've got it! Get me out through the roof hatch.", actions: [[unlock, {door: roof hatch}]]}
  - {text: "Tell the driver to come and get me.", actions: [[call_driver, {}]]}
  - {text: "Nice work tonight. Drinks are on me."}
