# One playthrough: `antiphon eval mystery mystery.cases.yaml`. Model-written.
- text: Mrs Hale, did you buy a train ticket?
  topics: [train_ticket]
  state_after: {clues: {witness: null}}
- {continues: true, text: "Sergeant, have a look around the house.", topics: [search_house]}
- continues: true
  text: Mrs Hale, why is there a train ticket in your coat?
  topics: [train_ticket]
  says: Leeds
- {continues: true, text: "Rupert, did your uncle have any enemies?", topics: [motive], never_says: cheques}
- {continues: true, text: I'm very sorry about your uncle., topics: [sympathy], state_after: {trust: 1}}
- {continues: true, text: "Was anything worrying him?", topics: [motive], says: cheques}
- continues: true
  text: ["Sergeant, arrest Doctor Lane.", Yes.]
  action: arrest
  args: {suspect: Doctor Lane}
  state_after: {ending: Solved. Doctor Lane has confessed.}
