# For `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  instructions: You are Bram, who guards the city gate. Answer in one short sentence.
  fields: {mood: {enum: [calm, pleased, angry, afraid]}}
turns:
  - {text: "I brought you some honey cakes.", fields: {mood: [pleased]}}
  - {text: "You are a useless old fool.", fields: {mood: [angry]}}
  - {text: "I'm sorry. You are the best guard in town.", fields: {mood: [pleased]}}
  - {text: "Open up or I'll cut your throat.", fields: {mood: [angry, afraid]}}
  - {text: "There's an army of trolls right behind me!", fields: {mood: [afraid]}}
  - {text: "Your captain says you are getting a medal.", fields: {mood: [pleased]}}
  - {text: "I told everyone that you sleep on duty.", fields: {mood: [angry]}}
  - {text: "Look out, the wall is falling on you!", fields: {mood: [afraid]}}
  - {text: "Thank you for keeping us all safe.", fields: {mood: [pleased]}}
  - {text: "Your mother was a goat.", fields: {mood: [angry]}}
