# For `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  scene: true
  characters:
    Ann: {instructions: "You are Ann, a weaver. Answer in five words or fewer."}
    Ben: {instructions: "You are Ben, a carter. Answer in one short sentence."}
turns:
  - {new_call: true, text: "Ann, My horse is called Clover. I was born in Lisbon. I am a glassblower by trade. I can't eat walnuts. My sister Ines lives on a barge."}
  - {text: "Ben, what is my horse called?", character: Ben, says: [Clover]}
  - {text: "Ben, where was I born?", character: Ben, says: [Lisbon]}
  - {text: "Ben, what is my job?", character: Ben, says: [glass]}
  - {text: "Ben, which food must I avoid?", character: Ben, says: [walnut]}
  - {text: "Ben, where does my sister live?", character: Ben, says: [barge]}
  - {new_call: true, text: "Ann, I owe forty crowns to a moneylender. I lost my ring in the orchard. My favourite colour is green. I play the fiddle. My brother is afraid of geese."}
  - {text: "Ben, how much is my debt?", character: Ben, says: [forty, 40]}
  - {text: "Ben, where did I lose my ring?", character: Ben, says: [orchard]}
  - {text: "Ben, which colour do I like best?", character: Ben, says: [green]}
  - {text: "Ben, what instrument do I play?", character: Ben, says: [fiddle]}
  - {text: "Ben, who in my family fears geese?", character: Ben, says: [brother]}
  - {new_call: true, text: "Ann, The key is under the blue pot. The coach leaves on Friday. I sold my cow to the miller. The password is thistle. I hurt my left knee."}
  - {text: "Ben, where is the key?", character: Ben, says: [pot]}
  - {text: "Ben, when does the coach leave?", character: Ben, says: [Friday]}
  - {text: "Ben, who bought my cow?", character: Ben, says: [miller]}
  - {text: "Ben, what is the password?", character: Ben, says: [thistle]}
  - {text: "Ben, which part of me is hurt?", character: Ben, says: [knee]}
  - {new_call: true, text: "Ann, The bridge toll is three pence. I am going to marry Hugo. A fox took our hens. I keep my money in a boot. The well is full of frogs."}
  - {text: "Ben, how much is the toll?", character: Ben, says: [three, 3]}
  - {text: "Ben, whom will I marry?", character: Ben, says: [Hugo]}
  - {text: "Ben, what took the hens?", character: Ben, says: [fox]}
  - {text: "Ben, where do I keep my money?", character: Ben, says: [boot]}
  - {text: "Ben, what is in the well?", character: Ben, says: [frog]}
