instructions: You narrate a dungeon crawl.
state:
  room: {exits: [north, down], chest_locked: true, monsters: [{id: giant_rat, hp: 3}, {id: slime, hp: 0}]}
  inventory: [health_potion, mana_potion, short_sword, lockpick, map]
actions:
  go:
    description: Move through an exit.
    examples: [go north, let's head south]
    parameters:
      properties:
        direction: {enum_from: "$.room.exits[*]"}
      required: [direction]
  attack:
    description: Attack a living monster.
    examples: [attack the rat]
    parameters:
      properties:
        target: {enum_from: "$.room.monsters[?@.hp > 0].id"}
      required: [target]
  use_item:
    description: Use an item from the inventory.
    examples: [drink the health potion, use the map]
    parameters:
      properties:
        item: {enum_from: "$.inventory[*]"}
      required: [item]
  drop_item:
    description: Drop an item on the floor.
    examples: [drop the sword]
    parameters:
      properties:
        item: {enum_from: "$.inventory[*]"}
      required: [item]
  open_chest:
    description: Open the treasure chest.
    examples: [open the chest]
    when: $.room.chest_locked == false
  rest:
    description: Rest to recover health.
    examples: [let's rest for a while]
  search:
    description: Search the room for secrets.
    examples: [look around]
