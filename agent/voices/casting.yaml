# What the reader is told, to choose a character's voice. Model-written.
task: Say whether this character is female or male, and how old. Go by the name and the role.
examples:
  - ["You are Greta, a retired schoolteacher.", female, old]
  - ["You are a gruff blacksmith called Osric.", male, adult]
  - ["You are the baker's little son.", male, child]
  - ["You are Lady Wen, a student of the sword.", female, young]
