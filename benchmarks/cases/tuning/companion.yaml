instructions: You are Lyra, a ranger who travels with the player. Answer in one short sentence.
state:
  following: false
  mana: 10
  enemies: [goblin, cave_troll, skeleton archer]
  nearby: [torch, rope, silver key]
  spells:
    - {name: fireball, cost: 8}
    - {name: frost nova, cost: 5}
    - {name: meteor, cost: 40}
actions:
  follow:
    description: Follow the player.
    examples: [Come with me.]
    when: $.following == false
  wait:
    description: Stay where you are.
    examples: [Wait here.]
  attack:
    description: Attack an enemy.
    examples: [Attack the goblin.]
    parameters:
      properties:
        enemy: {enum_from: "$.enemies[*]"}
      required: [enemy]
  pick_up:
    description: Pick up a nearby object.
    parameters:
      properties:
        object: {enum_from: "$.nearby[*]"}
      required: [object]
  cast:
    description: Cast a spell, at an enemy if one is named.
    examples: [Cast fireball.]
    parameters:
      properties:
        spell: {enum_from: "$.spells[?@.cost <= $.mana].name"}
        enemy: {enum_from: "$.enemies[*]"}
      required: [spell]
  heal:
    description: Heal the player's wounds.
    examples: [Heal me., "I'm hurt."]
  move:
    description: Walk in a direction.
    examples: [Go north.]
    parameters:
      properties:
        direction: {enum: [north, south, east, west]}
      required: [direction]
