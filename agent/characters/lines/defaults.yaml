# What a character says when its author gave no line. Model-written. The chat model translates
# a line that a language lacks.
en:
  final: Sorry, I can't take that back now.
  declined: As you wish.
  unsure_undo: "Shall I cancel the {things}?"
  failed: Sorry, that didn't work.
  another: And another.
  fallback: I'm not sure about that.
da:
  final: Beklager, det kan jeg ikke gøre om nu.
  declined: Som du vil.
  unsure_undo: "Skal jeg annullere {things}?"
  failed: Beklager, det lykkedes ikke.
  another: Og en til.
  fallback: Det er jeg ikke sikker på.
de:
  final: Tut mir leid, das kann ich nicht mehr rückgängig machen.
  declined: In Ordnung.
  unsure_undo: "Soll ich {things} rückgängig machen?"
  failed: Tut mir leid, das hat nicht geklappt.
  another: Und noch einmal.
  fallback: Da bin ich mir nicht sicher.
es:
  final: Lo siento, ya no puedo deshacerlo.
  declined: De acuerdo.
  unsure_undo: "¿Quieres que anule {things}?"
  failed: Lo siento, no ha funcionado.
  another: Y otra más.
  fallback: No sabría decirte.
fr:
  final: Désolé, je ne peux plus l'annuler.
  declined: Entendu.
  unsure_undo: "Dois-je annuler {things} ?"
  failed: Désolé, cela n'a pas marché.
  another: Et encore un.
  fallback: Je ne saurais pas le dire.
it:
  final: Mi dispiace, non posso più annullarlo.
  declined: Va bene.
  unsure_undo: "Devo annullare {things}?"
  failed: Mi dispiace, non ha funzionato.
  another: E un altro.
  fallback: Non saprei dirlo.
pt:
  final: Desculpe, já não posso desfazer isso.
  declined: Está bem.
  unsure_undo: "Devo cancelar {things}?"
  failed: Desculpe, não funcionou.
  another: E mais um.
  fallback: Não sei dizer.
