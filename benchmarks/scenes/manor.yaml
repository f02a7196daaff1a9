# For `python -m benchmarks.conversations`. Model-written and model-labelled.
agent:
  scene: true
  characters:
    Graves: {instructions: "You are Graves, the butler. Answer in five words or fewer.", actions: {pour_tea: {examples: [Pour me some tea.], say: Your tea.}}}
    Lydia: {instructions: "You are Lady Lydia Ashcombe, a widow. Answer in five words or fewer.", aliases: [my lady]}
    Quill: {instructions: "You are Doctor Quill, the family physician. Answer in five words or fewer."}
turns:
  - {text: "Good evening, all.", character: Graves}
  - {text: "Lydia, where were you at nine?", character: Lydia, spoken: en_US-ljspeech-medium}
  - {text: "Were you alone?", character: Lydia}
  - {text: "Do you trust Graves?", character: Lydia}
  - {text: "Doctor, when did he die?", character: Quill, spoken: en_US-john-medium}
  - {text: "Was Lydia with him?", character: Quill}
  - {text: "Is that true, Graves?", character: Graves}
  - {text: "Who has the key to Lydia's room?", character: Graves, spoken: en_US-ljspeech-medium}
  - {text: "My lady, forgive the question.", character: Lydia}
  - {text: "Quill tells me you argued.", character: Lydia}
  - {text: "Pour me some tea.", character: Graves, spoken: en_US-john-medium, actions: [[pour_tea, {}]]}
  - {text: "Thank you.", character: Graves}
  - {text: "quill what was in the bottle", character: Quill}
  - {text: "Could the butler have taken it?", character: Quill, spoken: en_US-ljspeech-medium}
  - {text: "And what do you say to that Lydia", character: Lydia}
  - {text: "I saw you with the doctor.", character: Lydia}
  - {text: "Graves, did you hear a shot?", character: Graves, spoken: en_US-john-medium}
  - {text: "Tell me about Doctor Quill.", character: Graves}
  - {text: "Lady Ashcombe, please sit down.", character: Lydia}
  - {text: "Now then, Doctor Quill, be honest.", character: Quill, spoken: en_US-ljspeech-medium}
  - {text: "Graves says you left early.", character: Quill}
  - {text: "You there, butler, come closer.", character: Graves}
  - {text: "Where were the candles kept?", character: Graves, spoken: en_US-john-medium}
  - {text: "Lidia, is this your glove?", character: Lydia}
  - {text: "It was found in Quill's bag.", character: Lydia}
  - {text: "I could do with a cup of tea now.", character: Graves, spoken: en_US-ljspeech-medium, actions: [[pour_tea, {}]]}
  - {text: "One last thing, Doctor.", character: Quill}
  - {text: "Did you love Lydia?", character: Quill}
  - {text: "Good night, Lydia.", character: Lydia, spoken: en_US-john-medium}
  - {text: "Graves fetch my coat", character: Graves}
