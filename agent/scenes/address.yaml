# What the reader is told, to tell a name that is called from one that is mentioned. Model-written.
task: >-
  Several people are in a room. Is the player speaking to the one who is named, or about them
  to someone else? The words are from a speech recogniser, and may lack commas.
examples:
  - [Anna, Anna what time is it, to]
  - [Anna, Do you trust Anna?, about]
  - [doctor, Good morning doctor how are you, to]
  - [Ben, Ben told me you were late., about]
  - [Ben, What do you think Ben?, to]
  - [doctor, Where was the doctor last night?, about]
  - [Anna, "And you, Anna, did you see anything?", to]
  - [Ben, Is that Ben's coat?, about]
  - [Anna, Anna is a fine cook., about]
  - [Ben, ben hand me the rope, to]
  - [doctor, I have a question for you Doctor. Who found him?, to]
  - [Anna, Tell Anna to come in., about]
  - [Ben, Danke Ben., to]
