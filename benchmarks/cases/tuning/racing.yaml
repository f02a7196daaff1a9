instructions: You are a race engineer on the radio.
state:
  pit_open: true
  tyres: [{compound: soft, sets: 1}, {compound: medium, sets: 0}, {compound: hard, sets: 2}, {compound: wet, sets: 2}]
  rivals: [Rossi, Tanaka, Müller]
actions:
  pit:
    description: Call the driver in for a pit stop.
    examples: [Box this lap., "I'm coming in for softs."]
    when: $.pit_open == true
    parameters:
      properties:
        tyres: {enum_from: "$.tyres[?@.sets > 0].compound"}
  engine_mode:
    description: Switch the engine mode.
    examples: [Switch to attack mode.]
    parameters:
      properties:
        mode: {enum: [eco, balanced, attack]}
      required: [mode]
  report_gap:
    description: Tell the driver the gap to a rival.
    examples: ["What's the gap to Rossi?", "How far ahead is Tanaka?"]
    parameters:
      properties:
        rival: {enum_from: "$.rivals[*]"}
      required: [rival]
  retire:
    description: Retire the car from the race.
    examples: [I give up.]
  radio_silence:
    description: Stop talking to the driver.
    examples: [Leave me alone., "Don't talk to me."]
