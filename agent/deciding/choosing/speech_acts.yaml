# Model-written training sentences. A line holds several, separated by " | ". A {name} is filled
# from `fillers`, and every class draws on the same fillers, so that the topic tells nothing.
# X stands for the value of an argument.
fillers:
  do: >-
    open the window | lock the gate | bring a towel | buy a ticket | sell the bicycle | call a taxi
    | turn off the heater | switch the radio on | start the engine | stop the music | fix the roof
    | cut the cake | follow the van | go upstairs | wait outside | send the parcel | book a seat
    | cancel the lesson | hit the target | pick up the box | drop the bag | feed the cat | leave
    | check the oil | raise the blinds | lower the seat | shoot the wolf | paint the fence | rest
    | make some tea | use the ladder | take the lantern | fly to Lisbon | slow down | pay the fine
    | search the attic | close the lid | set the dial to six | play a song | order the noodles
    | turn the fan up | make the screen bigger | put the kettle on | give me a pear | kill the wasp
    | change the font to green | add rice to the basket | move two boxes | head left | light a candle
    | increase pressure | reduce the flow | activate sprinklers | adjust height | warm up the cabin
    | disable alerts | darken the picture | enable night view | empty bins | load cargo | take the X
    | move the X | get me a X | set the X to ten percent | put X on the X | show the X | boost signal
  did: >-
    opened the window | locked the gate | brought a towel | bought a ticket | sold the bicycle
    | called a taxi | turned off the heater | started the engine | fixed the roof | followed the van
    | went upstairs | sent the parcel | booked a seat | cancelled the lesson | picked up the box
    | fed the cat | shot the wolf | made some tea | used the ladder | took the lantern | had a cider
    | flew to Lisbon | paid the fine | searched the attic | ordered the noodles | killed the wasp
    | drank a lemonade | ate the pie | dropped the bag | raised the blinds | attacked the camp
  done: >-
    opened the window | locked the gate | booked your seat | cancelled the lesson | sent the parcel
    | turned off the heater | fixed the roof | placed your order | called a taxi | set the alarm
    | added it to your bill | poured you a cider | changed the date | paid you ten coins
  doing: >-
    opening the window | locking the gate | buying a ticket | calling a taxi | fixing the roof
    | turning off the heater | going upstairs | sending the parcel | booking a seat | making tea
    | following the van | feeding the cat | searching the attic | attacking the camp | firing
  a_thing: >-
    a lemonade | some rice | two tickets | a blanket | an apple pie | three candles | a cider
    | a large tea with lemon | a bowl of noodles | a helmet | some rope | a room | five nails
    | a glass of juice | the fish | the blue scarf | a small salad | an umbrella | a beer | a spear
    | a X | some X | two X | the X | a X X with X
  thing: >-
    lemonade | rice | ticket | blanket | pie | cider | helmet | ladder | window | gate | heater
    | wolf | engine | parcel | lantern | radio | beer | spear | bridge | captain | fish | garden
    | X | X | X | X | X
  good: good | cheap | fresh | broken | open | heavy | dangerous | ready | strong | expensive | on | old
  value: >-
    three | four people | the green one | Friday | half past six | large | the small one | Novak
    | next Monday | twelve | the second one | tonight | the left one | 8 pm | Berlin | 45 | two
  haz: >-
    abre la ventana | apaga la estufa | tráeme una toalla | llama un taxi | sigue al camión
    | compra un billete | ataca al lobo | enciende la radio | sube las persianas
  hacer: abrir la ventana | apagar la estufa | comprar un billete | llamar un taxi | atacar al lobo
  cosa: una sidra | dos billetes | un poco de arroz | una manta | un zumo | el pescado
  mach: >-
    öffne das Fenster | schalte die Heizung aus | bring mir ein Handtuch | ruf ein Taxi
    | greif den Wolf an | mach das Radio an | folge dem Wagen | stell den Regler auf sechs
  machen: das Fenster öffnen | den Ofen ausschalten | eine Karte kaufen | ein Taxi rufen
  ding: einen Saft | zwei Karten | etwas Reis | eine Decke | den Fisch | eine Limonade
  fais: >-
    ouvre la fenêtre | éteins le four | apporte-moi une serviette | appelle un taxi
    | attaquez le loup | allume la radio | suis le camion | règle le cadran sur six
  faire: ouvrir la fenêtre | éteindre le four | acheter un billet | appeler un taxi
  chose: un cidre | deux billets | du riz | une couverture | le poisson | un jus
  sache: Fenster | Radio | Wasser | Essen | Schwert | X
  objeto: pescado | zumo | arroz | casco | X
  truc: poisson | cidre | casque | jardin | X

caller:
  request:
    - Fix my {thing}. | Sharpen my {thing}. | Restore the {thing} by tonight. | I'll offer you fifty for the {thing}. | I can give you 15 for it.
    - Can I buy that {thing}? | May I purchase the {thing}?
    - "{do}. | {do}! | {do} | {do}. | {do}. | {do}, please. | Please {do}. | {do} now. | {do} for me."
    - Can you {do}? | Could you {do}, please? | Would you {do}? | Will you {do} for me? | Can I {do}?
    - I want to {do}. | I'd like to {do}. | I need to {do}. | I want you to {do}. | Let's {do}.
    - Let me {do}. | I'll {do}. | Time to {do}. | We should {do}. | You need to {do}. | Help me {do}.
    - Would you mind {doing}? | How about {doing}? | Why don't you {do}? | Go and {do}. | Just {do}.
    - Hey, {do}. | Okay, {do}. | Sam, {do}! | Quick, {do}! | Don't forget to {do}. | Try to {do}.
    - I think we should {do}. | It would be great if you could {do}. | Is it possible to {do}?
    - I wonder if you could {do}. | Can we {do}? | I'm ready to {do}. | Keep {doing}. | Start {doing}.
    - "{do}, I'm in a hurry. | I can't wait, {do}. | {do} before it gets late. | {do} tomorrow at nine."
    - I'd like {a_thing}. | I want {a_thing}. | I'll have {a_thing}. | I'll take {a_thing}.
    - Can I get {a_thing}? | Could I have {a_thing}? | May I have {a_thing}, please? | I need {a_thing}.
    - Give me {a_thing}. | Get me {a_thing}. | Make me {a_thing}. | Sell me {a_thing}. | Show me the {thing}.
    - "{a_thing}, please. | {a_thing} for me. | Just {a_thing}, thanks. | {a_thing} would be nice."
    - I could use {a_thing}. | I'd love {a_thing}. | How about {a_thing}? | I'll go with {a_thing}.
    - I feel like {a_thing}. | We'll have {a_thing}. | I'd like {a_thing} with no ice. | I'm here for {a_thing}.
    - I want the {thing} {good}. | I need the {thing} fixed. | {thing} off. | {thing} on. | {thing} up!
    - "{thing} down, please. | More {thing}. | Less {thing}. | To the {thing}! | {thing} to fifty percent."
    - Faster! | Stop! | Halt. | Come here. | Hold still. | Quiet, please. | Get back! | A bit higher. | Hurry up.
    - One {thing} for me. | Let me see the {thing}. | Do you think you could {do}? | Any chance of {a_thing}?
    - I open the gate. | I pick up the {thing}. | I throw a stone at the {thing}. | We climb the wall. | I eat the {thing}. | I read the {thing}. | I light the {thing}. | I use my {thing}.
    - It's late so {do}. | It's too cold can you {do}? | Can I buy the {thing}? | I could {do} for you. | I'm going to {do}.
    - Turn off the {thing}. | Can you turn on the {thing}? | Could you tell me the status of order 5521?
    - Send 40 euros from my wallet to Tom's. | Delete the 'draft two' file from my folder. | List all {thing} records for site B7.
    - Could you give me a report on the {thing} for the last 3 weeks, in metric units? | Find a shop that repairs clocks.
    - Pon el ventilador al 30%. | Ajusta la altura de la silla. | Den Regler im Flur auf 30. | Mets le four à 200.
    - Sæt ovnen til 200 grader. | Tænd for radioen. | Imposta il forno a 200. | Zet de oven op 200. | Sätt på radion.
    - I'll give you forty for the {thing}. | Would you take ten for the {thing}? | I offer sixty for it.
    - "{haz}. | {haz}, por favor. | ¿Puedes {hacer}? | Quiero {hacer}. | Quiero {cosa}. | ¿Me pones {cosa}?"
    - "{cosa}, por favor. | Dame {cosa}. | {mach}. | {mach}, bitte. | Kannst du {machen}? | Ich möchte {machen}."
    - Ich hätte gern {ding}. | Ich nehme {ding}. | {ding}, bitte. | Kann ich {ding} haben? | Radio aus. | Ofen an.
    - "{fais}. | {fais}, s'il te plaît. | Peux-tu {faire} ? | Je veux {faire}. | Je voudrais {chose}."
    - "{chose}, s'il vous plaît. | Donne-moi {chose}. | Apri la finestra. | Vorrei un succo. | Luk vinduet."
    - Doe het raam open. | Liga o rádio. | Открой окно. | 请把窗户打开。 | 窓を開けてください。 | Stäng av ugnen.
  fragment:
    - "{value}. | {value} | {value}. | {a_thing}. | {a_thing} | The {thing}. | {thing} | It's {value}."
    - For {value}. | At seven. | On the ninth. | Tomorrow morning. | Today. | Under Okafor. | My name is Ana Silva.
    - I am Peter. | This is Mrs Chen. | Smith. | Yuki Tanaka. | 5 5 0 9. | Seven one three. | AB204. | March 3rd.
    - The number is 7731. | My code is K19. | There are six of us. | That one. | The first. | The cheaper one.
    - Mañana. | El rojo. | Para cuatro. | {cosa}. | Morgen. | Um acht. | Der große. | {ding}. | Demain. | Le bleu. | {chose}.
  question:
    - Remind me where the {thing} is. | Remind me how the {thing} works. | Explain what the {thing} is for.
    - How much is the {thing}? | What does the {thing} cost? | What's the price of {a_thing}? | How much for {a_thing}?
    - Is the {thing} {good}? | Is your {thing} any good? | How {good} is the {thing}? | Why is the {thing} {good}?
    - Can I afford {a_thing}? | Do I have enough for {a_thing}? | Do you have {a_thing}? | Is there any {thing} left?
    - Where is the {thing}? | What is the {thing} for? | What's in the {thing}? | Who made the {thing}?
    - Which {thing} is best? | What kind of {thing} is that? | Do you like the {thing}? | What does the {thing} do?
    - Tell me about the {thing}. | What do you think of the {thing}? | I wonder whether the {thing} is {good}.
    - Can you tell me if the {thing} is {good}? | I'd like to know how much the {thing} is. | Do you know where the {thing} is?
    - Did you {do}? | Why did you {do}? | Should I {do}? | Is it safe to {do}? | How do I {do}? | When did we {do}?
    - How long does it take to {do}? | How much would it cost to {do}? | Who {did}? | Do you ever {do}? | Have you {done}?
    - Are you {doing}? | Is it worth {doing}? | How many do I have? | How far is the {thing}? | What have you got?
    - When does it start? | What time is it? | How much money do I have? | Does the {thing} work? | Are they {good}?
    - ¿Cuánto cuesta {cosa}? | ¿Tienes {cosa}? | ¿Está abierta la ventana? | ¿Dónde está el lobo? | ¿Es seguro {hacer}?
    - Was kostet der Saft? | Hast du {ding}? | Ist das Fenster offen? | Wo ist der Wolf? | Soll ich {machen}? | Wie viel kostet das?
    - Combien coûte {chose} ? | Avez-vous {chose} ? | La fenêtre est-elle ouverte ? | Où est le loup ? | Est-ce que c'est bon ?
    - Wie teuer ist das {sache}? | Ist das {sache} gut? | ¿Qué tal es el {objeto}? | ¿Queda {objeto}? | Le {truc} est-il cher ?
    - Quanto costa il succo? | Hvad koster det? | Сколько это стоит? | 这个多少钱？
  negated:
    - Don't {do}. | Do not {do}. | Please don't {do}. | Never {do}. | Don't {do} yet. | No, don't {do}!
    - I don't want to {do}. | I don't want you to {do}. | Let's not {do}. | No need to {do}. | I won't {do}.
    - You shouldn't {do}. | We can't {do}. | I'd rather not {do}. | Whatever you do, don't {do}. | I'm not {doing}.
    - I don't want {a_thing}. | I don't need {a_thing}. | No {thing} for me. | No {thing}, thanks. | Not the {thing}.
    - I didn't ask for {a_thing}. | Leave the {thing} alone. | Forget the {thing}. | I refuse to {do}. | Avoid {doing}.
    - Stop {doing}. | Quit {doing}! | No more {doing}. | Please stop {doing}.
    - No quiero {cosa}. | No quiero {hacer}. | No abras la ventana. | No apagues la radio. | No ataques al lobo.
    - Ich will nicht {machen}. | Bitte nicht {machen}. | Öffne das Fenster nicht. | Ich möchte keinen Saft. | Kein Reis für mich.
    - Je ne veux pas {faire}. | N'ouvre pas la fenêtre. | Je ne veux pas de riz. | Pas de cidre pour moi. | Non aprire la finestra.
  remark:
    - I {did}. | I {did} yesterday. | I already {did}. | We {did} last week. | You {did} earlier. | She {did}.
    - My brother {did} once. | Someone {did}. | Last night I {did}. | I used to {do}. | They say he {did}.
    - I work as a nurse. | I make boots for a living. | I live by the sea. | I come from the north. | I teach children. | I'm a sailor.
    - I owe my cousin money. | I have two daughters. | I play the flute. | I collect stamps. | My wife runs a farm. | I grew up here.
    - What if I {did}? | What would happen if we {did}? | What happens if I {do}? | Suppose you {did}.
    - If I were rich I would {do}. | I might {do} some day. | Maybe I'll {do} later. | I almost {did}. | Imagine {doing}.
    - I was thinking about {doing} one day. | My friend likes to {do}. | He told me to {do}. | {doing} is hard work.
    - The {thing} was {good}. | That {thing} looks {good}. | Your {thing} is {good}. | What a fine {thing}! | Nice {thing}.
    - I like the {thing}. | I hate that {thing}. | I love your {thing}. | I heard the {thing} is {good}. | I saw {a_thing}.
    - Thanks for the {thing}. | Thank you for {doing}. | Sorry about the {thing}. | I have {a_thing} at home. | That was a great {thing}.
    - Das {sache} ist sehr gut. | Das {sache} war teuer. | Dein {sache} schmeckt toll. | Danke für das {sache}. | Mein Bruder hat {ding} bestellt.
    - El {objeto} estaba rico. | Qué buen {objeto}. | Gracias por el {objeto}. | Mi hermana pidió {cosa}. | Le {truc} est superbe. | Merci pour le {truc}.
    - I {did} and then I {did}. | I never {do} on Sundays. | People who {do} are brave. | I'm not keen on {thing}. | {thing} is boring.
    - Ayer compré {cosa}. | Ya abrí la ventana. | Me gusta el pescado. | ¿Y si abriera la ventana? | La sidra estaba buena.
    - Ich habe gestern {ding} gekauft. | Der Fisch war gut. | Was wäre, wenn ich das Fenster öffne? | Ich mag den Saft.
    - J'ai acheté {chose} hier. | Le poisson était bon. | Et si j'ouvrais la fenêtre ? | J'aime bien ce cidre.
  small_talk:
    - Say that again. | Could you repeat that? | Come again? | Pardon me? | What was your name again? | Hello again. | Thanks again. | Tell me more.
    - Hello! | Hi. | Hey there. | Good morning. | Good evening, friend. | Goodbye. | See you later. | Good night. | Farewell.
    - Thanks. | Thank you very much. | Cheers! | Sorry. | Excuse me. | Well done. | Wow. | Hmm. | Um, well. | Oh. | Ha ha. | I see.
    - How are you? | How's it going? | Who are you? | What's your name? | Where are you from? | How old are you?
    - Are you a robot? | How was your day? | Do you have a family? | How is business? | What's new? | Can you hear me?
    - Nice to meet you. | Lovely weather today. | It's raining again. | What a day. | Nice place you have here. | You're funny.
    - You are useless. | I like you. | That's interesting. | I'm just passing through. | I'm from the coast. | Let me think.
    - It's been a long week. | Tell me about yourself. | What do you do for fun? | I have no idea. | One moment. | Good job, everyone.
    - Hola. | Gracias. | ¿Cómo estás? | Adiós. | Hallo. | Danke schön. | Wie geht's? | Guten Abend. | Bonjour. | Merci. | Ça va ? | Ciao.
  need:
    - I'm thirsty. | I'm so hungry. | I'm freezing. | I'm exhausted. | I'm bleeding! | I'm lost. | I feel sick. | I'm bored.
    - It's too hot in here. | It's too noisy. | The {thing} is too {good}. | My {thing} is broken. | My {thing} doesn't work.
    - I lost my {thing}. | I can't find my {thing}. | I can't see a thing. | I can't hear it. | We're out of {thing}. | I forgot my password.
    - My {thing} needs fixing. | The {thing} needs attention. | We're running low on {thing}. | This place is a mess. | My {thing} was stolen.
    - Tengo sed. | Hace demasiado calor. | Mir ist kalt. | Es ist zu laut. | J'ai faim. | Il fait trop chaud.
  "yes":
    - Yes. | Yes, please. | Yeah. | Yep. | Sure. | Okay. | OK. | All right. | Of course. | Certainly. | Absolutely. | Aye. | Fine.
    - Go ahead. | Do it. | Please do. | Yes, do that. | That's right. | Correct. | Exactly. | Sounds good. | Why not? | Deal. | Go on then.
    - I'd love that. | That would be great. | Yes, thanks. | Sure, I'll take it. | Confirmed. | I confirm. | Yes, I'm sure. | Uh-huh. | Perfect.
    - Sí. | Sí, por favor. | Vale. | Claro. | De acuerdo. | Ja. | Ja, bitte. | Gerne. | Genau. | Oui. | D'accord. | Oui, volontiers. | Sim. | Да. | 好的。 | はい。
  "no":
    - No. | No, thanks. | No thank you. | Nope. | Nah. | Not now. | Not really. | No way. | Certainly not. | I'd rather not. | Maybe later.
    - Never mind. | Forget it. | Cancel that. | Scratch that. | Don't. | Don't do it. | Don't bother. | Leave it. | That's wrong. | No, wait.
    - I changed my mind. | Actually, never mind. | Actually, no. | No, I'm fine. | Nothing else. | That's all. | I'll pass. | Not today. | No, forget about it.
    - No, gracias. | Olvídalo. | Déjalo. | Mejor no. | Nein. | Nein, danke. | Vergiss es. | Lieber nicht. | Non. | Non merci. | Laisse tomber. | Nej. | Нет. | 不用了。
  again:
    - Another one. | Another, please. | Another one, please. | One more. | One more, please. | Same again. | The same again, please. | Again! | Once more.
    - Do it again. | Do that again, please. | One more time. | Two more. | Three more of those. | I'll have another. | Give me another one. | More, please.
    - Can I have one more? | Another round. | Another {thing}, please. | One more {thing}. | The same for my friend. | Repeat that order. | Keep them coming.
    - Do the same in the attic. | Do the same for the {thing}. | Same for the {thing}. | The {thing} too. | And the {thing} as well. | Same thing downstairs. | In the garden too.
    - Otra, por favor. | Uno más. | Otra vez. | Lo mismo. | Noch eins. | Noch einmal. | Dasselbe noch mal. | Encore un. | Un autre. | La même chose. | Encore une fois.
  amend:
    - Make that {value}. | Make it {value}. | Actually, make that {a_thing}. | Actually make it {value}. | No, make that {a_thing}.
    - No, {value}. | No, the {thing}. | Sorry, I meant {value}. | I meant the {thing}. | Actually, {value}. | Wait, {a_thing} instead.
    - Change that to {value}. | Can you change it to {value}? | {value} instead. | Not that one, {value}. | No, I said {value}.
    - On second thought, {a_thing}. | Actually, I'll have {a_thing} instead. | Let's say {value} instead. | No wait, {a_thing}. | No, the other one.
    - Mejor que sean tres. | No, el verde. | Quise decir el viernes. | Mejor {cosa}. | Nein, lieber {ding}. | Mach daraus drei. | Ich meinte Freitag.
    - Non, plutôt {chose}. | Non, le vert. | Je voulais dire vendredi. | Finalement, mettez-en trois.

character:
  offer:
    - I recommend the {thing}. | I would suggest {a_thing}. | You should try the {thing}. | I'd go for the {thing}.
    - Would you like {a_thing}? | Do you want {a_thing}? | Care for {a_thing}? | How about {a_thing}? | Can I get you {a_thing}?
    - Shall I {do}? | Should I {do}? | Do you want me to {do}? | Would you like me to {do}? | I can {do} if you like.
    - Want {a_thing}? | Fancy {a_thing}? | May I offer you {a_thing}? | Perhaps {a_thing} instead? | Another one? | I could {do}, if you want.
    - ¿Quieres {cosa}? | ¿Te apetece {cosa}? | Möchtest du {ding}? | Soll ich {machen}? | Voulez-vous {chose} ? | Dois-je {faire} ?
  claim:
    - "{a_thing}, coming up. | One {thing}, coming right up! | Here's your {thing}. | Here is {a_thing}. | Your {thing} is on its way."
    - I've {done}. | I have {done} for you. | I {done}. | Okay, I just {done}. | Done, I've {done}. | There, I {done}.
    - I'll {do}. | I'll {do} right away. | Sure, I will {do}. | Let me {do}. | I'm {doing} now. | {doing} now. | {doing}.
    - I'll get you {a_thing}. | {a_thing} it is. | Enjoy your {thing}! | The {thing} is yours. | The {thing} has been ordered. | The {thing} is now {good}.
    - Here you go. | Here you are. | There you go. | Done. | All done! | Right away. | Consider it done. | On it. | Coming up! | Sold! | You're all set.
    - Your booking is confirmed. | Your order has been placed. | It's been cancelled. | Here are ten coins. | Take this.
    - Aquí tienes {cosa}. | He abierto la ventana. | Marchando. | Hecho. | Hier ist dein Saft. | Ich habe das Fenster geöffnet. | Kommt sofort. | Erledigt.
    - Voici {chose}. | J'ai ouvert la fenêtre. | Tout de suite. | C'est fait.
  other:
    - Let me tell you a story. | I'll tell you what I know. | Here's a joke for you. | Let me think. | Let me explain. | Sure, listen to this.
    - The {thing} costs four coins. | {a_thing} is ten dollars. | The {thing} is {good}. | Our {thing} is very {good}. | We have {a_thing}.
    - I have two left. | I sell rice, fish and cider. | There is no {thing} left. | You have nine coins. | You can't afford {a_thing}. | Yes, you can afford it.
    - I can't {do}. | Sorry, I won't {do}. | I haven't {done}. | I didn't {do}. | You could {do}. | You should {do}. | You'll need to {do} first.
    - Somebody {did} last year. | My father {did} long ago. | You {did}. | I like {doing}. | I often {do}. | The {thing} is over there. | Be careful with the {thing}.
    - Which {thing} do you mean? | How many? | What name is it under? | What would you like? | How can I help you? | What brings you here? | How are you? | Did you {do}?
    - Hello! | Welcome, come in. | You're welcome. | Goodbye. | I'm fine, thanks. | My name is Ada. | I don't know. | I'm sorry to hear that. | Yes. | No. | Of course.
    - Have a seat. | Come and warm yourself. | Get some sleep. | Make yourself at home. | Be careful out there. | Go home, then. | Good luck!
    - It's a cold night. | I've lived here all my life. | I've heard that story. | I'm glad you liked it. | I'm here to help. | Let me know if you need anything. | I'll be here.
    - Cuesta tres monedas. | No puedo {hacer}. | Hola, ¿qué deseas? | Das kostet drei Münzen. | Ich kann nicht {machen}. | Willkommen! | Ça coûte trois pièces. | Je ne peux pas {faire}.

# The words in brackets join two clauses or two items.
joined:
  - Lock the gate [and] call a taxi | Feed the cat [then] go upstairs | Fix the roof [also] paint the fence
  - A cider [plus] two tickets for me | Take the ladder [but] leave it by my door | Wait outside [afterwards] send this parcel
  - Rice [&] fish | Abre la ventana [y] apaga la estufa | Llama un taxi [luego] espera | Una manta [también] un zumo [después] el pescado
  - Öffne das Fenster [und] ruf ein Taxi | Warte hier [dann] folge dem Wagen [danach] bring mir Reis [außerdem] einen Saft
  - Ouvre la fenêtre [et] appelle un taxi | Attends ici [puis] suis le camion [ensuite] apporte du riz [aussi] un jus
  - Apri la finestra [e] chiama un taxi [poi] aspetta | Luk vinduet [og] ring efter en taxa | Открой окно [и] вызови такси
