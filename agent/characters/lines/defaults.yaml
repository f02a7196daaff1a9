# What a character says when its author gave no line. Model-written. The chat model translates
# a line that a language lacks.
en:
  done: Done.
  cannot: I can't do that.
  later: I can't promise that. Ask me when it's time.
  nothing_to_change: There's nothing for me to take back.
  busy: I was still busy. Please ask me again.
  too_long: That was too long for me to take down.
  no_answer: I don't know anything about that.
  final: Sorry, I can't take that back now.
  declined: As you wish.
  unsure_undo: "Shall I cancel the {things}?"
  failed: Sorry, that didn't work.
  another: And another.
  fallback: I'm not sure about that.
da:
  done: Det er gjort.
  cannot: Det kan jeg ikke.
  later: Det kan jeg ikke love. Spørg mig, når tiden er inde.
  nothing_to_change: Der er ikke noget at gøre om.
  busy: Jeg var stadig optaget. Spørg igen.
  too_long: Det var for langt til, at jeg kunne notere det.
  no_answer: Det ved jeg ikke noget om.
  final: Beklager, det kan jeg ikke gøre om nu.
  declined: Som du vil.
  unsure_undo: "Skal jeg annullere {things}?"
  failed: Beklager, det lykkedes ikke.
  another: Og en til.
  fallback: Det er jeg ikke sikker på.
de:
  done: Erledigt.
  cannot: Das kann ich nicht.
  later: Das kann ich nicht versprechen. Bitte fragen, wenn es so weit ist.
  nothing_to_change: Es gibt nichts rückgängig zu machen.
  busy: Ich war noch beschäftigt. Bitte noch einmal.
  too_long: Das war zu lang zum Mitschreiben.
  no_answer: Darüber weiß ich nichts.
  final: Tut mir leid, das kann ich nicht mehr rückgängig machen.
  declined: In Ordnung.
  unsure_undo: "Soll ich {things} rückgängig machen?"
  failed: Tut mir leid, das hat nicht geklappt.
  another: Und noch einmal.
  fallback: Da bin ich mir nicht sicher.
es:
  done: Hecho.
  cannot: Eso no puedo hacerlo.
  later: No puedo prometerlo. Pídemelo cuando llegue el momento.
  nothing_to_change: No hay nada que deshacer.
  busy: Aún no había terminado. Pídemelo otra vez.
  too_long: Era demasiado largo para anotarlo.
  no_answer: De eso no sé nada.
  final: Lo siento, ya no puedo deshacerlo.
  declined: De acuerdo.
  unsure_undo: "¿Quieres que anule {things}?"
  failed: Lo siento, no ha funcionado.
  another: Y otra más.
  fallback: No sabría decirte.
fr:
  done: C'est fait.
  cannot: Je ne peux pas faire cela.
  later: Je ne peux pas le promettre. Demandez-le-moi le moment venu.
  nothing_to_change: Il n'y a rien à annuler.
  busy: Je n'avais pas fini. Redemandez-le-moi.
  too_long: C'était trop long pour que je le note.
  no_answer: Je n'en sais rien.
  final: Désolé, je ne peux plus l'annuler.
  declined: Entendu.
  unsure_undo: "Dois-je annuler {things} ?"
  failed: Désolé, cela n'a pas marché.
  another: Et encore un.
  fallback: Je ne saurais pas le dire.
it:
  done: Fatto.
  cannot: Questo non posso farlo.
  later: Non posso prometterlo. Chiedimelo quando sarà il momento.
  nothing_to_change: Non c'è niente da annullare.
  busy: Non avevo ancora finito. Chiedimelo di nuovo.
  too_long: Era troppo lungo per annotarlo.
  no_answer: Non ne so nulla.
  final: Mi dispiace, non posso più annullarlo.
  declined: Va bene.
  unsure_undo: "Devo annullare {things}?"
  failed: Mi dispiace, non ha funzionato.
  another: E un altro.
  fallback: Non saprei dirlo.
pt:
  done: Feito.
  cannot: Isso não posso fazer.
  later: Não posso prometer. Peça quando for a hora.
  nothing_to_change: Não há nada para desfazer.
  busy: Eu ainda não tinha terminado. Peça outra vez.
  too_long: Era longo demais para anotar.
  no_answer: Não sei nada sobre isso.
  final: Desculpe, já não posso desfazer isso.
  declined: Está bem.
  unsure_undo: "Devo cancelar {things}?"
  failed: Desculpe, não funcionou.
  another: E mais um.
  fallback: Não sei dizer.
