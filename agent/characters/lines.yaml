# What a character says when its author gave no line. Model-written. The chat model translates
# a line that a language lacks.
en:
  and: and
  or: or
  cannot: Sorry, I can't do that right now.
  unavailable: Sorry, {value} isn't available right now.
  unknown: Sorry, that isn't available.
  maximum: Sorry, I can't do that. The most is {value}.
  minimum: Sorry, I can't do that. The least is {value}.
  which: "Which would you like: {value}?"
  what: What {value}?
  how_many: How many?
  either: "Which do you mean: {value}?"
  failed: Sorry, that didn't work.
  failed_because: "Sorry, that didn't work: {value}."
  busy: I was still busy with your last request. Ask me again if you want that too.
  rest: I haven't done the rest. Please ask me again.
  another: And another.
  dropped: All right, I won't.
  not_done: I haven't done anything yet. What would you like me to do?
  no_answer: I don't know anything about that.
  no_memory: I don't remember you telling me that.
  noted: I see.
  remembered: I remember you, {value}.
  puzzled: I don't know what you mean.
  wares: What I can offer is {value}.
da:
  and: og
  or: eller
  cannot: Beklager, det kan jeg ikke lige nu.
  unavailable: Beklager, {value} er ikke til rådighed lige nu.
  unknown: Beklager, det har vi ikke.
  maximum: Beklager, det går ikke. Det højeste er {value}.
  minimum: Beklager, det går ikke. Det laveste er {value}.
  which: "Hvad skal det være: {value}?"
  how_many: Hvor mange?
  either: "Hvad mener du: {value}?"
  failed: Beklager, det lykkedes ikke.
  busy: Jeg var stadig i gang med det forrige. Spørg igen, hvis du også vil have det.
  rest: Resten har jeg ikke gjort. Spørg mig igen.
  another: Og en til.
  dropped: Godt, så lader jeg være.
  not_done: Jeg har ikke gjort noget endnu. Hvad skal jeg gøre?
  no_answer: Det ved jeg ikke noget om.
  no_memory: Det kan jeg ikke huske, at du har fortalt.
  noted: Javel.
  remembered: Jeg kan godt huske dig, {value}.
  puzzled: Jeg ved ikke, hvad du mener.
  wares: Jeg kan tilbyde {value}.
de:
  and: und
  or: oder
  cannot: Tut mir leid, das geht gerade nicht.
  unavailable: Tut mir leid, {value} ist gerade nicht verfügbar.
  unknown: Tut mir leid, das gibt es nicht.
  maximum: Tut mir leid, das geht nicht. Höchstens {value}.
  minimum: Tut mir leid, das geht nicht. Mindestens {value}.
  which: "Was darf es sein: {value}?"
  how_many: Wie viele?
  either: "Was ist gemeint: {value}?"
  failed: Tut mir leid, das hat nicht geklappt.
  busy: Ich war noch mit der letzten Bitte beschäftigt. Bitte noch einmal fragen.
  rest: Den Rest habe ich nicht erledigt. Bitte noch einmal fragen.
  another: Und noch einmal.
  dropped: Gut, dann lasse ich es.
  not_done: Ich habe noch nichts getan. Was soll ich tun?
  no_answer: Darüber weiß ich nichts.
  no_memory: Daran kann ich mich nicht erinnern.
  noted: Verstehe.
  remembered: Ich erinnere mich an dich, {value}.
  puzzled: Ich weiß nicht, was das heißen soll.
  wares: Ich kann {value} anbieten.
es:
  and: y
  or: o
  cannot: Lo siento, ahora no puedo hacerlo.
  unavailable: Lo siento, {value} no está disponible ahora.
  unknown: Lo siento, eso no está disponible.
  maximum: Lo siento, no puedo. El máximo es {value}.
  minimum: Lo siento, no puedo. El mínimo es {value}.
  which: "¿Qué prefiere: {value}?"
  how_many: ¿Cuántos?
  either: "¿A qué se refiere: {value}?"
  failed: Lo siento, no ha funcionado.
  busy: Aún estaba con su petición anterior. Pídamelo otra vez si también lo quiere.
  rest: No he hecho el resto. Pídamelo otra vez, por favor.
  another: Y otra más.
  dropped: De acuerdo, no lo haré.
  not_done: Todavía no he hecho nada. ¿Qué quiere que haga?
  no_answer: No sé nada de eso.
  no_memory: No recuerdo que me lo hayas dicho.
  noted: Entiendo.
  remembered: Me acuerdo de ti, {value}.
  puzzled: No sé qué quieres decir.
  wares: Lo que puedo ofrecer es {value}.
fr:
  and: et
  or: ou
  cannot: Désolé, ce n'est pas possible pour le moment.
  unavailable: Désolé, {value} n'est pas disponible pour le moment.
  unknown: Désolé, ce n'est pas disponible.
  maximum: Désolé, ce n'est pas possible. Le maximum est {value}.
  minimum: Désolé, ce n'est pas possible. Le minimum est {value}.
  which: "Que préférez-vous : {value} ?"
  how_many: Combien ?
  either: "Que voulez-vous dire : {value} ?"
  failed: Désolé, cela n'a pas marché.
  busy: Je m'occupais encore de votre demande précédente. Redemandez-le-moi si besoin.
  rest: Je n'ai pas fait le reste. Redemandez-le-moi, s'il vous plaît.
  another: Et encore un.
  dropped: D'accord, je ne le fais pas.
  not_done: Je n'ai encore rien fait. Que voulez-vous que je fasse ?
  no_answer: Je n'en sais rien.
  no_memory: Je ne m'en souviens pas.
  noted: Je vois.
  remembered: Je me souviens de vous, {value}.
  puzzled: Je ne vois pas ce que vous voulez dire.
  wares: Je peux vous proposer {value}.
it:
  and: e
  or: o
  cannot: Mi dispiace, ora non posso farlo.
  unavailable: Mi dispiace, {value} ora non è disponibile.
  unknown: Mi dispiace, non è disponibile.
  maximum: Mi dispiace, non posso. Il massimo è {value}.
  minimum: Mi dispiace, non posso. Il minimo è {value}.
  which: "Che cosa preferisce: {value}?"
  how_many: Quanti?
  either: "Che cosa intende: {value}?"
  failed: Mi dispiace, non ha funzionato.
  busy: Stavo ancora pensando alla richiesta precedente. Me lo chieda di nuovo.
  rest: Non ho fatto il resto. Me lo chieda di nuovo, per favore.
  another: E un altro.
  dropped: Va bene, non lo faccio.
  not_done: Non ho ancora fatto nulla. Che cosa devo fare?
  no_answer: Non ne so nulla.
  no_memory: Non me lo ricordo.
  noted: Capisco.
  remembered: Mi ricordo di te, {value}.
  puzzled: Non so cosa intendi.
  wares: Posso offrire {value}.
pt:
  and: e
  or: ou
  cannot: Desculpe, não posso fazer isso agora.
  unavailable: Desculpe, {value} não está disponível agora.
  unknown: Desculpe, isso não está disponível.
  maximum: Desculpe, não posso. O máximo é {value}.
  minimum: Desculpe, não posso. O mínimo é {value}.
  which: "O que prefere: {value}?"
  how_many: Quantos?
  either: "O que quer dizer: {value}?"
  failed: Desculpe, não funcionou.
  busy: Ainda estava a tratar do pedido anterior. Peça de novo, se também quiser isso.
  rest: Não fiz o resto. Peça de novo, por favor.
  another: E mais um.
  dropped: Está bem, não faço.
  not_done: Ainda não fiz nada. O que quer que eu faça?
  no_answer: Não sei nada sobre isso.
  no_memory: Não me lembro disso.
  noted: Entendo.
  remembered: Lembro-me de si, {value}.
  puzzled: Não sei o que quer dizer.
  wares: Posso oferecer {value}.
