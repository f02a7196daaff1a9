instructions: You are Quill, first mate of the sloop Heron. Answer in one short sentence.
state:
  anchored: true
  doubloons: 50
  ports: [Tortuga, Port Royal, Skull Island]
  ships:
    - {name: Spanish galleon, in_range: true}
    - {name: navy brig, in_range: false}
  market:
    - {good: rum, price: 10}
    - {good: gunpowder, price: 30}
    - {good: cannonball, price: 2}
    - {good: parrot, price: 200}
  hold: [silk, sugar, tobacco]
  crew: [Anne, Old Tom, Barnaby]
actions:
  sail_to:
    description: Sail to a port.
    examples: [Sail to Tortuga.]
    parameters:
      properties:
        port: {enum_from: "$.ports[*]"}
      required: [port]
  weigh_anchor:
    description: Raise the anchor.
    examples: [Weigh anchor!]
    when: $.anchored == true
  drop_anchor:
    description: Drop the anchor.
    examples: [Anchor here.]
    when: $.anchored == false
  broadside:
    description: Fire the cannons at a ship.
    examples: [Fire at the galleon!]
    parameters:
      properties:
        ship: {enum_from: "$.ships[?@.in_range == true].name"}
      required: [ship]
  buy_supplies:
    description: Buy supplies for the ship.
    examples: [Buy five barrels of rum.]
    parameters:
      properties:
        good: {enum_from: "$.market[?@.price <= $.doubloons].good"}
        amount: {type: integer, minimum: 1, maximum: 100}
      required: [good]
  sell_cargo:
    description: Sell cargo from the hold.
    examples: [Sell the silk.]
    parameters:
      properties:
        cargo: {enum_from: "$.hold[*]"}
      required: [cargo]
  assign:
    description: Give a member of the crew a duty.
    examples: [Put Anne on lookout.]
    parameters:
      properties:
        sailor: {enum_from: "$.crew[*]"}
        duty: {enum: [lookout, helm, galley]}
      required: [sailor, duty]
  repair_hull:
    description: Repair the ship's hull.
    examples: [Fix the hull.]
