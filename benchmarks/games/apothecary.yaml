# For `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: >-
    You are Fenn, a fussy old apothecary in a mountain town. You sell remedies for silver, and
    buy herbs. Answer in one or two short sentences.
  max_actions: 3
  state:
    silver: 30
    shelf: [{name: fever tonic, price: 6}, {name: burn salve, price: 4}, {name: sleeping draught, price: 9}, {name: dragon balm, price: 80}]
    satchel: [nightshade, yarrow, moss]
  actions:
    sell:
      description: Sell the traveller a remedy.
      examples: [I'll take a burn salve., I'd like to buy two fever tonics.]
      parameters:
        properties:
          remedy: {enum_from: "$.shelf[?@.price <= $.silver].name"}
          count: {type: integer, minimum: 1, default: 1}
        required: [remedy]
      undo: Back on the shelf it goes.
    buy_herb:
      description: Buy a herb from the traveller's satchel.
      examples: [I want to sell my moss., Take this yarrow off my hands.]
      parameters: {properties: {herb: {enum_from: "$.satchel[*]"}}, required: [herb]}
      say: Two silver for the {herb}.
    identify:
      description: Examine a herb and say what it is good for.
      examples: [Have a look at this moss., Examine the yarrow.]
      parameters: {properties: {herb: {enum_from: "$.satchel[*]"}}, required: [herb]}
      needs_result: true
    treat_wound:
      description: Dress the traveller's wound.
      examples: [Bandage my arm., Patch me up.]
      say: Hold still. There.
turns:
  - {text: Good day. I've come over the pass and I'm half frozen.}
  - {text: "What do you have for a fever?", says: [tonic]}
  - {text: "What does it cost?", says: [6, six]}
  - {text: "That seems fair. I'll have one.", actions: [[sell, {remedy: fever tonic, count: 1}]]}
  - {text: "Actually, make it two.", actions: [[sell, {remedy: fever tonic, count: 2}]]}
  - {text: "And the sleeping draught?", patch: {silver: 18}, says: [9, nine]}
  - {text: My aunt swore by those. She slept through a fire once.}
  - {text: I'll take a dragon balm.}
  - {text: Eighty silver! You're a bandit.}
  - {text: "Would you take a look at this nightshade for me?", actions: [[identify, {herb: nightshade}]], result: {result: Deadly if eaten. Warn them to wash their hands.}, says: [wash]}
  - {text: Then I'd rather be rid of it. You can have it for a coin or two., actions: [[buy_herb, {herb: nightshade}]]}
  - {text: The moss too., patch: {satchel: [yarrow, moss]}, actions: [[buy_herb, {herb: moss}]]}
  - {text: I'm keeping the yarrow., patch: {satchel: [yarrow], silver: 22}}
  - {text: "A wolf got me in the leg. Could you see to it?", actions: [[treat_wound, {}]]}
  - {text: "Ow! Do you have to pull so hard?"}
  - {text: I'd like to buy something else.}
  - {text: The salve., actions: [[sell, {remedy: burn salve, count: 1}]]}
  - {text: "On second thoughts, I don't need that. Take it back."}
  - {text: Set a sleeping draught aside for when I come back in spring.}
  - {text: "Can you mend my boots?"}
  - {text: "How much silver do I have left?", says: [22, twenty-two]}
  - {text: Give me a sleeping draught and a burn salve., actions: [[sell, {remedy: sleeping draught, count: 1}], [sell, {remedy: burn salve, count: 1}]]}
  - {text: "Which way did I come here, do you remember?", patch: {silver: 9}, says: [pass]}
  - {text: Don't sell me anything more or I'll starve.}
  - {text: "Farewell, Fenn."}
