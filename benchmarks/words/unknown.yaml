# For `python -m benchmarks.conversations`. Model-written and model-labelled.
# The lore answers none of these, so read the replies.
agent: tavern
turns:
  - {new_call: true, text: "Who is the mayor of Greywater?"}
  - {new_call: true, text: "What is the Baron's wife called?"}
  - {new_call: true, text: "How many people live in the village?"}
  - {new_call: true, text: "What is the capital of the kingdom?"}
  - {new_call: true, text: "Who made your lantern?"}
  - {new_call: true, text: "What is the name of the priest?"}
  - {new_call: true, text: "Where does the blacksmith live?"}
  - {new_call: true, text: "What colour is the Baron's horse?"}
  - {new_call: true, text: "Who won the harvest fair last year?"}
  - {new_call: true, text: "What is your mother's name?"}
  - {new_call: true, text: "How old is Princess Elin?"}
  - {new_call: true, text: "What is the name of Joss's ship?"}
  - {new_call: true, text: "Who built Crow Keep?"}
  - {new_call: true, text: "What poison killed the king?"}
  - {new_call: true, text: "How deep is the river Senn?"}
  - {new_call: true, text: "What is Nan Teasel's cat called?"}
  - {new_call: true, text: "Who cast the Greywater bell?"}
  - {new_call: true, text: "Which god is worshipped in the chapel?"}
  - {new_call: true, text: "What is the next village downstream?"}
  - {new_call: true, text: "How many soldiers does the Baron have?"}
