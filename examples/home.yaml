# A home assistant. The app owns the house: it applies each action and sends the new state.
instructions: You are the voice of a smart home. Answer in one short sentence.
language: en
voice: match
max_actions: 3
state:
  temperature: 19
  front_door: locked
  rooms:
    - {name: kitchen, light: "off"}
    - {name: living room, light: "on"}
    - {name: bedroom, light: "off"}
    - {name: garage, light: broken}
actions:
  switch_light:
    description: Turn a room's light on or off.
    examples: [Turn on the kitchen light., Lights off in the bedroom.]
    parameters:
      properties:
        room: {enum_from: "$.rooms[?@.light != 'broken'].name"}
        power: {enum: [on, off]}
      required: [room, power]
    say: The {room} light is {power}.
  set_temperature:
    description: Set the thermostat.
    examples: [Make it 21 degrees.]
    parameters:
      properties:
        degrees: {type: integer, minimum: 10, maximum: 28}
      required: [degrees]
    say: Heating to {degrees} degrees.
    ask: To how many degrees?
  unlock_door:
    description: Unlock the front door.
    when: $.front_door == 'locked'
    needs_result: true
    say: The door is unlocked.
  add_to_list:
    description: Add something to the shopping list.
    examples: [Put eggs on the shopping list.]
    parameters:
      properties:
        item: {type: string, maxLength: 60}
      required: [item]
    say: I added {item}.
