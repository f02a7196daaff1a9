# What a character says when its author gave no line. Model-written. The chat model translates
# a line that a language lacks.
en:
  failed: Sorry, that didn't work.
  another: And another.
  fallback: I'm not sure about that.
da:
  failed: Beklager, det lykkedes ikke.
  another: Og en til.
  fallback: Det er jeg ikke sikker på.
de:
  failed: Tut mir leid, das hat nicht geklappt.
  another: Und noch einmal.
  fallback: Da bin ich mir nicht sicher.
es:
  failed: Lo siento, no ha funcionado.
  another: Y otra más.
  fallback: No sabría decirte.
fr:
  failed: Désolé, cela n'a pas marché.
  another: Et encore un.
  fallback: Je ne saurais pas le dire.
it:
  failed: Mi dispiace, non ha funzionato.
  another: E un altro.
  fallback: Non saprei dirlo.
pt:
  failed: Desculpe, não funcionou.
  another: E mais um.
  fallback: Não sei dizer.
