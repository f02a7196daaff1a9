instructions: You are Tobin, the guide of a mountain expedition. Answer in one short sentence.
max_actions: 3
state:
  coins: 40
  fire: out
  places: [glacier, north ridge, hot springs, base camp]
  pack: [rope, ice axe, red flare, green flare, blanket]
  party: [Ines, Marek]
  supplies:
    - {name: tea, price: 2, left: 6}
    - {name: dried meat, price: 5, left: 3}
    - {name: oxygen bottle, price: 30, left: 2}
actions:
  travel:
    description: Lead the party to a place.
    examples: [Take us to the glacier., Let's head for base camp.]
    parameters: {properties: {place: {enum_from: "$.places[*]"}}, required: [place]}
    say: To the {place}.
  hand_over:
    description: Hand the player something from the pack.
    examples: [Pass me the rope., I need the blanket.]
    parameters: {properties: {item: {enum_from: "$.pack[*]"}}, required: [item]}
    say: Your {item}.
  sell:
    description: Sell the player supplies.
    examples: [I'll buy some tea., "Two dried meat, please."]
    parameters:
      properties:
        item: {enum_from: "$.supplies[*].name"}
        count: {type: integer, minimum: 1, default: 1}
      required: [item]
    rules:
      - check: state.supplies.exists(s, s.name == args.item && s.price * args.count <= state.coins)
        refuse: You haven't the coins.
    say: Sold.
  light_fire:
    description: Light the campfire.
    examples: [Get a fire going.]
    when: $.fire == 'out'
    say: It's lit.
  treat:
    description: Give first aid to a member of the party.
    examples: [Patch up Ines., Marek needs a bandage.]
    parameters: {properties: {person: {enum_from: "$.party[*]"}}, required: [person]}
    say: Hold still, {person}.
  rest:
    description: Rest for some hours.
    examples: [Let's rest for two hours., We should take a break.]
    parameters: {properties: {hours: {type: integer, minimum: 1, maximum: 12}}, required: [hours]}
    say: We rest.
  write_log:
    description: Write a note in the expedition's log.
    examples: [Write in the log that we saw a bear.]
    parameters: {properties: {note: {type: string}}, required: [note]}
    say: Noted.
  abandon:
    description: Abandon the expedition.
    examples: [Call off the expedition.]
    confirm: Do you really want to give up?
    say: Home, then.
