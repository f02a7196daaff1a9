instructions: You are the computer of the starship Meridian. Answer briefly.
state:
  shields: down
  torpedoes: 3
  destinations: [Mars, Europa, Titan Station, Kepler Nine]
  contacts:
    - {name: pirate frigate, hostile: true}
    - {name: mining drone, hostile: true}
    - {name: freighter, hostile: false}
actions:
  set_course:
    description: Fly the ship to a destination.
    examples: [Set a course for Mars.]
    parameters:
      properties:
        destination: {enum_from: "$.destinations[*]"}
      required: [destination]
  raise_shields:
    description: Raise the shields.
    when: $.shields == 'down'
  lower_shields:
    description: Lower the shields.
    when: $.shields == 'up'
  fire:
    description: Fire a weapon at a hostile ship.
    examples: [Fire lasers at the pirate frigate.]
    parameters:
      properties:
        target: {enum_from: "$.contacts[?@.hostile == true].name"}
        weapon: {enum: [laser, torpedo]}
      required: [target]
  scan:
    description: Scan a nearby ship.
    parameters:
      properties:
        target: {enum_from: "$.contacts[*].name"}
      required: [target]
  hail:
    description: Open a channel to another ship.
    examples: [Hail the freighter.]
    parameters:
      properties:
        target: {enum_from: "$.contacts[*].name"}
      required: [target]
  set_speed:
    description: Change the ship's speed.
    examples: [Warp factor two.]
    parameters:
      properties:
        warp: {type: integer, minimum: 1, maximum: 9}
      required: [warp]
