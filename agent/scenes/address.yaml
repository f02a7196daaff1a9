# What the reader is told, to tell a name that is called from one that is mentioned. Model-written.
task: >-
  Write who the player is speaking to. A person who is only talked about is not spoken to:
  then write nobody. The words may lack commas.
examples:
  - [Anna what time is it, Anna]
  - [Do you trust Anna?, nobody]
  - [Good morning doctor how are you, doctor]
  - [Ben told me you were late., nobody]
  - [What do you think Ben?, Ben]
  - [Where was the doctor last night?, nobody]
  - ["And you, Anna, did you see anything?", Anna]
  - [Is that Ben's coat?, nobody]
  - [Anna is a fine cook., nobody]
  - [Ben hand me the rope, Ben]
  - [I have a question for you Doctor. Who found him?, doctor]
  - [Tell Anna to come in., nobody]
  - [Danke Ben., Ben]
