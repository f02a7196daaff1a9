# Model-written requests, one kind of deed a line, in the wordings that people use for it. A line
# that matches one of an agent's actions adds wordings to it; the others show what it cannot do.
# X stands for the value of an argument.
# The first two wordings of `wanting` give the meaning of X itself.
wanting: >-
  X | the X | a X | X, please | two X, please | some X | I'd like a X | I want the X | I need a X
  | give me a X | can I get a X? | get me some X | one X for me | a X would be nice | how about a X?
  | I'll go with the X | five more X | X, X and X | let's have the X
  | the cheapest one you've got | your most expensive item | I'll take whatever is left
buying: >-
  I'll have a X | I'll take the X | could I have some X? | bring me the X | I want to buy a X
  | sell me a X | order a X | a cup of X | pour me a X | make me a X | I'll purchase the X
deeds:
  - sell my X | I want to sell this X | will you buy my X? | take this X off my hands | trade in my X
  - return the X | I want a refund for the X | take the X back | I'd like to give the X back
  - I want to pay | let me pay the bill | can I settle up? | here is the money | I'll pay for the X
  - I'll give you 50 for the X | would you accept 15 for the X? | how about 40 coins for the X? | 25 for the X | can you go lower on the X?
    | I'll offer you fifty for the X | my offer for the X is 60 | I'd pay 80 coins for the X, and no more
  - steal the X | rob the X | pickpocket the X
  - borrow the X | lend me the X | rent a X
  - give the X to him | hand the X over to her | donate the X | offer them the X
  - talk to the X | speak with the X | chat to the X | ask the X a question | greet the X
  - call the X | contact the X | hail the X | send a message to the X | get the X on the line
  - attack the X | kill the X | hit the X | fight the X | strike the X | take down the X | stab the X
  - shoot the X | fire at the X | open fire on the X | blast the X | destroy the X
  - protect the X | defend the X | guard the X | keep watch over the X
  - help the X | rescue the X | save the X
  - hug the X | kiss the X | pet the X | dance with the X | befriend the X
  - run away from the X | flee | retreat | hide from the X | sneak past the X
  - go to the X | go X | head X | walk to the X | take me to the X | travel to X | move X
  - follow me | come with me | come along | stay close to me | join me
  - wait here | stay here | hold your position | stay put | stop moving
  - pick up the X | take the X | grab the X | fetch the X | collect the X
  - drop the X | put down the X | throw away the X | get rid of the X | discard the X
  - use the X | apply the X | try the X | activate the X
  - eat the X | drink the X | consume the X
  - equip the X | wear the X | put on the X | wield the X
  - look at the X | examine the X | inspect the X | scan the X | analyse the X
  - search the area | look around | explore this place | check for anything hidden
  - open the X | unlock the X | open it up
  - close the X | shut the X | lock the X
  - repair the X | fix the X | mend my X | patch up the X
  - break the X | smash the X | burn the X | kick the X | cut the X
  - build a X | craft a X | forge a X | construct a X
  - upgrade my X | improve the X | sharpen the X | enchant the X
  - wash the X | clean the X | polish the X | tidy up
  - paint the X | draw a X | decorate the X
  - push the X | pull the X | turn the X around
  - climb the X | jump over the X | ride the X | swim across
  - heal me | cure me | treat my wounds | I need healing
  - take a rest | go to sleep | let's take a break | sit down | make camp
  - plant the X | sow some X | grow X
  - harvest the X | pick the X | gather the X
  - feed the X | give the X some food
  - I'm looking for work | give me a job | do you have a task for me? | I want to earn money
  - give me money | lend me some money | give it to me for free
  - give me a discount | lower the price
  - show me what you sell | let me see the menu | what is on offer?
  - reserve a table | make a booking | make an appointment
  - cancel my order | cancel the X | call it off
  - I need a room for the night | book a hotel | find me a place to stay
  - speed up | go faster | full speed
  - slow down | go slower | brake
  - sing a song | play some music | put on the radio | play the next track | play a podcast
  - tell me a joke | tell me a story | recite a poem | any gossip?
  - let's play a game | roll the dice | flip a coin
  - teach me something | train me | explain how the X works
  - set an alarm | wake me up early | start a timer | delete my alarm
  - remind me later | put it in my calendar | what is on my schedule? | remove that event
  - add it to my list | make a note | read my list
  - send an email | check my messages | write a letter | post this online
  - what's the weather like? | will it rain tomorrow? | how cold is it outside?
  - what time is it? | what is today's date?
  - what's in the news? | who won the match? | how are the markets doing?
  - give me directions | how is the traffic? | where is the nearest shop?
  - call a taxi | buy a train ticket | when does the bus leave?
  - how do I cook this? | find me a recipe | order a takeaway | recommend a restaurant
  - what does this word mean? | translate this | how do you spell that? | what is six times nine?
  - who invented the telephone? | how tall is that mountain? | why is the sky blue? | tell me about history
  - recommend a film | find a good book | what's on television?
  - take a photo | record a video | install an app | restart my computer
  - I need a doctor | how do I lose weight? | what should I take for a cold?
  - I want to complain | get me the manager | call the police
  - get out | go away | leave me alone
