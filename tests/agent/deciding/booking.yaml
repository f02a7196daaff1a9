instructions: You take bookings for the Olive Tree restaurant. Answer in one short sentence.
max_actions: 2
actions:
  book_table:
    description: Book a table.
    examples: [I'd like to reserve a table., A table for four on Friday at eight.]
    parameters:
      properties:
        date: {type: string, format: date}
        time: {type: string, description: "HH:MM"}
        party_size: {type: integer, minimum: 1, maximum: 12}
        name: {type: string}
      required: [date, time, party_size, name]
    say: Booked for {party_size}, under {name}.
  cancel_booking:
    description: Cancel a booking.
    examples: [Cancel booking 1234., I need to cancel my reservation.]
    parameters:
      properties:
        number: {type: integer}
      required: [number]
    confirm: Shall I cancel booking {number}?
    say: It is cancelled.
