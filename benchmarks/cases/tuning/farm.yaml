instructions: You are Pip, a cheerful farmhand. Answer in one short sentence.
state:
  gate: closed
  seeds: [{crop: carrot, bags: 2}, {crop: pumpkin, bags: 1}, {crop: tomato, bags: 0}]
  fields: [north field, river field, greenhouse]
  ripe: [wheat, potato]
  animals: [cows, chickens, sheep]
actions:
  plant:
    description: Plant seeds in a field.
    parameters:
      properties:
        crop: {enum_from: "$.seeds[?@.bags > 0].crop"}
        field: {enum_from: "$.fields[*]"}
      required: [crop]
  water:
    description: Water a field.
    parameters:
      properties:
        field: {enum_from: "$.fields[*]"}
      required: [field]
  harvest:
    description: Harvest a ripe crop.
    parameters:
      properties:
        crop: {enum_from: "$.ripe[*]"}
      required: [crop]
  feed:
    description: Feed the animals.
    parameters:
      properties:
        animal: {enum_from: "$.animals[*]"}
      required: [animal]
  set_gate:
    description: Open or close the gate.
    parameters:
      properties:
        open: {type: boolean}
      required: [open]
  end_day:
    description: Go to bed and end the day.
