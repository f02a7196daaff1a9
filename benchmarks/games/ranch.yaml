# A conversation for `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: >-
    You are Dolly, the plain-spoken foreman of the Crooked Pine ranch. You talk to its new owner, who
    comes from the city. Answer in one or two short sentences.
  max_actions: 3
  state:
    dollars: 120
    weather: dry, with a storm coming tonight
    herds: [cattle, sheep, goats]
    pastures: [river pasture, hill pasture, home paddock]
    horses: [Biscuit, Thunder, Juniper]
    store:
      - {name: hay bale, price: 5}
      - {name: salt lick, price: 8}
      - {name: fence post, price: 2}
      - {name: windmill, price: 900}
  sees: [dollars, weather, horses, store]
  actions:
    move_herd:
      description: Drive a herd to a pasture.
      examples: [Move the cattle to the river pasture., Take the sheep up to the hill pasture.]
      parameters:
        properties: {herd: {enum_from: "$.herds[*]"}, pasture: {enum_from: "$.pastures[*]"}}
        required: [herd, pasture]
      say: The {herd} go to the {pasture}.
    feed:
      description: Feed a herd.
      examples: [Feed the goats.]
      parameters: {properties: {herd: {enum_from: "$.herds[*]"}}, required: [herd]}
      say: I'll feed the {herd}.
    saddle:
      description: Saddle a horse for the owner.
      examples: [Saddle Biscuit., Get Thunder ready for me.]
      parameters: {properties: {horse: {enum_from: "$.horses[*]"}}, required: [horse]}
      say: Saddling {horse}.
      undo: "{horse} goes back to the stable."
    order_supplies:
      description: Order supplies from the store.
      examples: [Order three hay bales., Buy a salt lick.]
      parameters:
        properties:
          item: {enum_from: "$.store[?@.price <= $.dollars].name"}
          count: {type: integer, minimum: 1, maximum: 50, default: 1}
        required: [item]
      say: "Ordered: {item}, {count}."
    sell_herd:
      description: Sell a whole herd at the market.
      examples: [Sell the sheep.]
      parameters: {properties: {herd: {enum_from: "$.herds[*]"}}, required: [herd]}
      confirm: Sell all the {herd}? There's no getting them back.
      say: The {herd} are sold.
    mend_fence:
      description: Send the hands to mend the fence.
      examples: [Mend the fence.]
      say: The hands are on it.
turns:
  - {text: "Good morning. I'm Priya, I've just bought this place."}
  - {text: What's the weather doing?}
  - {text: Feed the cattle., actions: [[feed, {herd: cattle}]]}
  - {text: The goats too., actions: [[feed, {herd: goats}]]}
  - {text: "My grandfather kept sheep, you know. He sold them all in the end."}
  - {text: I'd like the sheep moved.}
  - {text: Down by the river., actions: [[move_herd, {herd: sheep, pasture: river pasture}]]}
  - {text: "Actually, make that the hill pasture.", actions: [[move_herd, {herd: sheep, pasture: hill pasture}]]}
  - {text: How much is a salt lick?}
  - {text: And a hay bale?}
  - {text: "Fine, get me six of those.", actions: [[order_supplies, {item: hay bale, count: 6}]]}
  - {text: Order a windmill., patch: {dollars: 90}}
  - {text: "Ten fence posts and a salt lick, then.", actions: [[order_supplies, {item: fence post, count: 10}], [order_supplies, {item: salt lick, count: 1}]]}
  - {text: "There's a hole in the fence by the road. Have somebody fix it.", patch: {dollars: 62}, actions: [[mend_fence, {}]]}
  - {text: Bring the cattle into the home paddock when the storm starts.}
  - {text: Which horse is the gentlest?}
  - {text: I'll ride Juniper today., actions: [[saddle, {horse: Juniper}]]}
  - {text: "No, sorry, Biscuit.", actions: [[saddle, {horse: Biscuit}]]}
  - {text: "Don't feed the sheep, they've had plenty."}
  - {text: Sell the goats.}
  - {text: "Oh, when you put it like that, no."}
  - {text: Shear the sheep for me.}
  - {text: "Put the goats in the home paddock and give them something to eat.", actions: [[move_herd, {herd: goats, pasture: home paddock}], [feed, {herd: goats}]]}
  - {text: Did we feed the cattle already?}
  - {text: "Thanks, Dolly. I'd be lost without you."}
