# What a character says when its author gave no line. Model-written. The chat model translates
# a line that a language lacks.
en:
  declined: As you wish.
  unsure_undo: "Shall I cancel the {things}?"
  failed: Sorry, that didn't work.
  another: And another.
  fallback: I'm not sure about that.
da:
  declined: Som du vil.
  unsure_undo: "Skal jeg annullere {things}?"
  failed: Beklager, det lykkedes ikke.
  another: Og en til.
  fallback: Det er jeg ikke sikker på.
de:
  declined: In Ordnung.
  unsure_undo: "Soll ich {things} rückgängig machen?"
  failed: Tut mir leid, das hat nicht geklappt.
  another: Und noch einmal.
  fallback: Da bin ich mir nicht sicher.
es:
  declined: De acuerdo.
  unsure_undo: "¿Quieres que anule {things}?"
  failed: Lo siento, no ha funcionado.
  another: Y otra más.
  fallback: No sabría decirte.
fr:
  declined: Entendu.
  unsure_undo: "Dois-je annuler {things} ?"
  failed: Désolé, cela n'a pas marché.
  another: Et encore un.
  fallback: Je ne saurais pas le dire.
it:
  declined: Va bene.
  unsure_undo: "Devo annullare {things}?"
  failed: Mi dispiace, non ha funzionato.
  another: E un altro.
  fallback: Non saprei dirlo.
pt:
  declined: Está bem.
  unsure_undo: "Devo cancelar {things}?"
  failed: Desculpe, não funcionou.
  another: E mais um.
  fallback: Não sei dizer.
