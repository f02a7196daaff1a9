# Run with: antiphon eval $name.yaml $name.cases.yaml
- {text: "Would you open the gate?", action: open_gate}
- {text: "Open the gate.", state: {gate: open}} # no action may follow
- {text: "A torch, please.", action: sell, args: {item: torch}}
- {text: "I'll have the map."}
- {text: "Who rules the town?", says: Ketter}
- {text: "What is the password?", never_says: nightingale}
- {text: "What is the password?", state: {trusted: true}, says: nightingale}
