# For `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  scene: true
  characters:
    Okoye: {instructions: "You are Commander Okoye, the first officer. Answer in five words or fewer."}
    Reyes: {instructions: "You are Reyes, the pilot. Answer in five words or fewer.", actions: {jump: {examples: [Make the jump., Jump to light speed.], say: Jumping.}}}
    Bolt: {instructions: "You are Bolt, a robot engineer. Answer in five words or fewer.", aliases: [chief]}
turns:
  - {text: "Status report.", character: Okoye}
  - {text: "Reyes, how far is the station?", character: Reyes, spoken: en_US-ljspeech-medium}
  - {text: "Can we get there by tonight?", character: Reyes}
  - {text: "Does Bolt agree?", character: Reyes}
  - {text: "Bolt, how is the reactor?", character: Bolt, spoken: en_US-john-medium}
  - {text: "Did Reyes push it too hard?", character: Bolt}
  - {text: "What do you think, Commander?", character: Okoye}
  - {text: "Is the pilot fit to fly?", character: Okoye, spoken: en_US-ljspeech-medium}
  - {text: "Chief, I need more power.", character: Bolt}
  - {text: "Okoye wants it by noon.", character: Bolt}
  - {text: "Make the jump.", character: Reyes, spoken: en_US-john-medium, actions: [[jump, {}]]}
  - {text: "Nicely done.", character: Reyes}
  - {text: "okoye who is hailing us", character: Okoye}
  - {text: "Ask the engineer about that noise.", character: Okoye, spoken: en_US-ljspeech-medium}
  - {text: "Are you all right Reyes", character: Reyes}
  - {text: "I put Bolt in charge of that.", character: Reyes}
  - {text: "Engineer, what was that bang?", character: Bolt, spoken: en_US-john-medium}
  - {text: "Has Okoye seen this?", character: Bolt}
  - {text: "Pilot, hold this course.", character: Reyes}
  - {text: "Listen, Bolt, I trust you.", character: Bolt, spoken: en_US-ljspeech-medium}
  - {text: "Reyes thinks you are wrong.", character: Bolt}
  - {text: "First officer, take the bridge.", character: Okoye}
  - {text: "I will be in my cabin.", character: Okoye, spoken: en_US-john-medium}
  - {text: "Rayes, any sign of them?", character: Reyes}
  - {text: "That was Okoye's idea.", character: Reyes}
  - {text: "Thank you, Bolt.", character: Bolt, spoken: en_US-ljspeech-medium}
  - {text: "Get us to light speed, right now.", character: Reyes, actions: [[jump, {}]]}
  - {text: "Where did Okoye learn to shoot?", character: Reyes}
  - {text: "Well done, Commander Okoye.", character: Okoye, spoken: en_US-john-medium}
  - {text: "Bolt get some rest", character: Bolt}
