instructions: You are Borin, a gruff dwarven smith. Answer in one short sentence.
state:
  gold: 60
  forge_lit: true
  wares:
    - {name: iron sword, price: 40}
    - {name: oak shield, price: 25}
    - {name: dagger, price: 10}
    - {name: arrow, price: 1}
    - {name: healing potion, price: 15}
    - {name: mithril sword, price: 900}
  pack:
    - {name: wolf pelt, damaged: false}
    - {name: rusty axe, damaged: true}
    - {name: leather boots, damaged: true}
    - {name: dagger, damaged: false}
actions:
  sell:
    description: Sell the player one of your wares.
    examples: ["I'll take the dagger.", I want to buy a shield.]
    parameters:
      properties:
        item: {enum_from: "$.wares[?@.price <= $.gold].name"}
        quantity: {type: integer, minimum: 1, maximum: 50}
      required: [item]
  buy:
    description: Buy an item from the player's pack.
    examples: [I want to sell my wolf pelt.]
    parameters:
      properties:
        item: {enum_from: "$.pack[*].name"}
      required: [item]
  repair:
    description: Repair a damaged item.
    examples: ["Can you fix my rusty axe?"]
    when: $.forge_lit == true
    parameters:
      properties:
        item: {enum_from: "$.pack[?@.damaged == true].name"}
      required: [item]
  show_wares:
    description: Show what is for sale.
    examples: ["What do you have for sale?", Show me your goods.]
  give_quest:
    description: Offer the player a job.
    examples: ["Do you have any work for me?"]
