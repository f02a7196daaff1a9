instructions: You are Orla, a smith. Answer in one short sentence.
max_actions: 3
state:
  gold: 120
  stock:
    - {name: red potion, price: 30, left: 20}
    - {name: blue potion, price: 10, left: 3}
    - {name: longsword, price: 90, left: 1}
actions:
  sell:
    description: Sell the customer something.
    examples: [I'll take a longsword., "Two red potions, please."]
    parameters:
      properties:
        item: {enum_from: "$.stock[*].name"}
        count: {type: integer, minimum: 1, default: 1}
      required: [item]
    rules:
      - check: state.stock.exists(w, w.name == args.item && args.count <= w.left)
        refuse: I don't have {count} of those.
      - check: state.stock.exists(w, w.name == args.item && w.price * args.count <= state.gold)
        refuse: You can't pay for {count} of those.
    say: "{count} {item}, yours."
  haggle:
    description: Consider the customer's offer of a lower price.
    examples: [I'll give you 20 for the red potion., "Would you take 5 gold for it?"]
    parameters:
      properties:
        item: {enum_from: "$.stock[*].name"}
        offer: {type: integer}
      required: [item, offer]
    say: "{offer}? Let me think."
