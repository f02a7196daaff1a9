instructions: You are the waiter of a small diner.
state:
  table: {ordered: [], bill_paid: false}
  menu:
    - {dish: Cheeseburger, available: true}
    - {dish: Veggie Burger, available: true}
    - {dish: French Fries, available: true}
    - {dish: Caesar Salad, available: true}
    - {dish: Apple Pie, available: false}
    - {dish: Hot Dog, available: true}
    - {dish: tea, available: true}
  songs: [Blue Moon, Let It Be, Don't Stop Me Now]
actions:
  order:
    description: Take a food order.
    examples: ["I'd like a cheeseburger.", "Two hot dogs, please."]
    parameters:
      type: object
      properties:
        dish: {enum_from: "$.menu[?@.available == true].dish"}
        quantity: {type: integer, minimum: 1, maximum: 10}
      required: [dish, quantity]
  bring_bill:
    description: Bring the bill.
    examples: ["Check, please.", "I'd like to pay."]
  play_song:
    description: Play a song on the jukebox.
    examples: [Play Blue Moon.]
    parameters:
      properties:
        song: {enum_from: "$.songs[*]"}
      required: [song]
  tip:
    description: Accept a tip.
    examples: ["Here's five dollars for you."]
    parameters:
      properties:
        amount: {type: number, minimum: 1}
      required: [amount]
  call_manager:
    description: Fetch the manager.
    examples: [I want to speak to the manager.]
