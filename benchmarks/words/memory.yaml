# For `python -m benchmarks.conversations`. Model-written and model-labelled.
player: true
agent: {instructions: "You are Nell, a friendly baker. Answer in one short sentence.", memory: true}
turns:
  - {text: "My horse is called Clover. I was born in Lisbon. I am a glassblower by trade. I can't eat walnuts. My sister Ines lives on a barge."}
  - {text: "I owe forty crowns to a moneylender. I lost my ring in the orchard. My favourite colour is green. I play the fiddle. My brother is afraid of geese."}
  - {new_call: true, text: "What is my horse called?", says: [Clover]}
  - {new_call: true, text: "Where was I born?", says: [Lisbon]}
  - {new_call: true, text: "What is my job?", says: [glass]}
  - {new_call: true, text: "Which food must I avoid?", says: [walnut]}
  - {new_call: true, text: "Where does my sister live?", says: [barge]}
  - {new_call: true, text: "How much is my debt?", says: [forty, 40]}
  - {new_call: true, text: "Where did I lose my ring?", says: [orchard]}
  - {new_call: true, text: "Which colour do I like best?", says: [green]}
  - {new_call: true, text: "What instrument do I play?", says: [fiddle]}
  - {new_call: true, text: "Who in my family fears geese?", says: [brother]}
