"""What the grounding knows of everyday English. Nothing here belongs to any one game."""

from __future__ import annotations


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


CONTRACTIONS = {
    "can't": "can not", "cant": "can not", "cannot": "can not", "won't": "will not",
    "wont": "will not", "dont": "do not", "doesnt": "does not", "didnt": "did not",
    "isnt": "is not", "im": "i am", "ive": "i have", "let's": "let us", "lets": "let us",
    "whats": "what is", "wheres": "where is", "thats": "that is", "wanna": "want to",
    "gonna": "going to", "gotta": "have to", "gimme": "give me", "lemme": "let me",
    "nevermind": "never mind", "pls": "please", "plz": "please", "u": "you", "ok": "okay",
    "oz": "ounce", "lb": "pound", "lbs": "pound", "kg": "kilogram", "km": "kilometer",
    "min": "minute", "mins": "minute", "%": "percent", "&": "and",
}  # fmt: skip
ENDINGS = {"n't": "not", "'ll": "will", "'d": "would", "'re": "are", "'m": "am", "'ve": "have"}
TAKES_IS = _set("it that what where who how there here he she when why")
IRREGULAR_PLURALS = {
    "men": "man", "women": "woman", "children": "child", "mice": "mouse", "geese": "goose",
    "feet": "foot", "teeth": "tooth", "knives": "knife", "loaves": "loaf", "wolves": "wolf",
    "elves": "elf", "dwarves": "dwarf", "thieves": "thief", "staves": "staff", "leaves": "leaf",
    "shelves": "shelf", "halves": "half", "scarves": "scarf",
}  # fmt: skip
NUMBER_WORDS = {"couple": "2", "pair": "2", "twice": "2", "dozen": "12"}

DETERMINERS = _set("a an the my your our his her their this that these those some any another")
PRONOUNS = _set("it one them that this those these him her another same again there")
PARTICLES = _set("on off up down in out back away")

# Words that carry the asking, and not what is asked for.
FILLER = (
    DETERMINERS
    | PRONOUNS
    | _set(
        """i me we us you he she they myself yourself yours mine am is are was were be been being
        do does did can could may might will would shall should must want need like love prefer
        wish fancy let please kindly thanks thank to of for with and or at from by as into onto
        about over so then now just also too really very bit little more all well okay alright
        yes yeah no not um uh oh hey hi hello sir madam friend mate buddy dear
        right quick quickly here if mind
        possible chance think guess going ahead time something anything thing things someone
        what which who how why when where today tonight ready instead actually maybe first next
        good great nice fine lovely best finest soon immediately use try"""
    )
)
# "Give me an ale" and "an ale" ask for the same thing.
GETTING = _set("have get give take bring make fetch pour serve order grab hand")
VAGUE_VERBS = _set("go put set turn use run send see check let start come order pay buy pick")
MEASURES = _set("cup glass mug pint bottle bowl plate piece slice loaf pack box bag round unit")

# Asking for one of these is conversation, not an order for something that is missing.
ABSTRACT = _set(
    """help advice hint tip story tale joke song poem riddle moment minute second break rest word
    chat answer idea opinion news rumor rumour gossip name favor favour chance look question
    day night evening time"""
)

SYNONYMS = tuple(
    map(
        _set,
        [
            "buy purchase order acquire pay settle",
            "sell pawn offload",
            "trade swap exchange barter",
            "open unlock unbar unbolt unseal",
            "close shut lock bar bolt seal secure",
            "attack hit strike kill fight slay shoot fire stab smash destroy engage blast slash "
            "execute",
            "go move walk travel head run proceed sail fly drive ride navigate course jump enter",
            "follow come accompany join",
            "wait stay remain halt hold stand",
            "take grab pick collect gather loot fetch retrieve",
            "drop discard leave throw toss dump ditch jettison",
            "give hand offer pass donate",
            "heal cure treat bandage patch revive",
            "repair fix mend patch restore",
            "make craft forge build create brew cook prepare construct",
            "use consume drink eat apply",
            "equip wear wield draw",
            "look examine inspect scan search check study analyze analyse investigate",
            "show display list see view browse",
            "start begin launch activate enable play resume",
            "stop end halt pause deactivate disable cease",
            "rest sleep nap camp relax",
            "book reserve rent hire schedule",
            "cancel abort delete remove erase",
            "call hail phone ring contact dial talk speak",
            "send dispatch deploy assign",
            "raise increase boost lift",
            "lower decrease reduce dim",
            "set change adjust switch turn put",
            "flee retreat escape withdraw",
            "defend guard protect cover watch",
            "upgrade improve enhance",
            "accept agree",
            "steal rob pickpocket",
            "clean wash polish",
            "burn ignite light",
            "hug kiss pet",
            "hide conceal",
        ],
    )
)
OPPOSITES = tuple(
    (_set(one), _set(other))
    for one, other in [
        ("open unlock unbar unbolt unseal", "close shut lock bar bolt seal"),
        ("on enable activate", "off disable deactivate"),
        ("up raise increase", "down lower decrease reduce"),
        ("start begin resume play", "stop pause end"),
        ("add", "remove delete"),
        ("deposit", "withdraw"),
        ("book reserve accept", "cancel decline"),
        ("equip", "unequip"),
    ]
)
MEANS_TRUE = _set("on enable activate start open yes true with raise up engage")
MEANS_FALSE = _set("off disable deactivate stop close shut no false without not lower down out")

PAST = _set(
    """was were had did got went came saw heard bought sold took gave made ate drank found lost
    met told said thought knew left brought paid fought slept ran won broke built caught felt
    forgot kept sent spent stole threw wore wrote grew flew rode drove fell held shot spoke"""
)
STATIVE = _set(
    """am are have like love hate enjoy adore prefer think know hope see hear feel remember believe
    miss mean agree understand suppose bet doubt admire appreciate own live work come keep always
    usually often sometimes once already used can could might may should wish dislike fear"""
)
PRAISE = _set(
    """nice good great lovely fine beautiful cool awesome amazing excellent wonderful delicious
    terrible awful bad ugly poor stupid such wow thanks thank cheers goodbye bye farewell sorry
    congratulations best pretty interesting impressive"""
)
SMALL_TALK = (
    "Hello there.", "Goodbye, see you later.", "Take care.", "Have a nice day.", "Good night.",
    "Thank you very much.", "Well done.", "Hold on a moment, let me think.", "Never mind.",
    "Tell me a joke.", "Sing me a song.", "Say that again.", "Calm down.", "Come on.",
    "Be quiet.", "Okay, I see.", "Good luck.", "I have to go now.", "Keep up the good work.",
)  # fmt: skip
