instructions: You are Captain Aldous, steward of the keep.
state:
  treasury: 300
  drawbridge_up: true
  prisoners: [Edwin, Black Morag]
  buildings: [{type: barracks, cost: 200}, {type: watch_tower, cost: 100}, {type: cathedral, cost: 2000}]
  troops: [archers, knights, pikemen]
  posts: [east wall, main gate, courtyard]
actions:
  build:
    description: Start construction of a building.
    examples: [Build a barracks., We need a watch tower.]
    parameters:
      properties:
        building: {enum_from: "$.buildings[?@.cost <= $.treasury].type"}
      required: [building]
  recruit:
    description: Hire new soldiers.
    examples: [Recruit ten archers.]
    parameters:
      properties:
        unit: {enum_from: "$.troops[*]"}
        count: {type: integer, minimum: 1, maximum: 100}
      required: [unit, count]
  station:
    description: Send troops to a post.
    examples: [Send the knights to the main gate.]
    parameters:
      properties:
        unit: {enum_from: "$.troops[*]"}
        post: {enum_from: "$.posts[*]"}
      required: [unit, post]
  release:
    description: Set a prisoner free.
    examples: [Release Edwin.]
    parameters:
      properties:
        prisoner: {enum_from: "$.prisoners[*]"}
      required: [prisoner]
  lower_drawbridge:
    description: Lower the drawbridge.
    examples: [Let them in.]
    when: $.drawbridge_up == true
  sound_alarm:
    description: Ring the alarm bell.
    examples: [Sound the alarm!]
  set_tax:
    description: Change the tax rate.
    parameters:
      properties:
        level: {enum: [low, normal, high]}
      required: [level]
