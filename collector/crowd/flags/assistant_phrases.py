"""Phrases that a chatbot writes and a person describing a feeling does not.

They are refusals and talk to the user, and never a matter of style, which would count against fluent writers.
Those in other languages than English are model-translated.
"""

import re
import unicodedata

_OPENS = r"(?:^|(?<=[.!?:] )|(?<=sorry, )|(?<=sorry, but )|(?<=however, ))"  # not “it looks as fake as an AI”
_ENDS = r"(?=\s*[,.;:!]|\s*$| (?:i|and|so|but)\b)"  # not “as an AI researcher”
_MADE_BY = r"(?: (?:developed|created|trained|made) by [a-z]+)?"
_CANNOT = r"i(?:'m unable to| am unable to|'m not able to| am not able to| can't| cannot| can not)"
PHRASES = (
    rf"(?:{_OPENS}as|\bi'm|\bi am) (?:just |only )?an? "
    rf"(?:ai|artificial intelligence|(?:ai|virtual) (?:model|assistant)){_MADE_BY}{_ENDS}",
    r"\b(?:as|i'm|i am) (?:just |only )?an? (?:ai |large |text-based )*language model\b",
    rf"\bi (?:don't|do not) (?:have|experience|possess) personal (?:feelings|emotions)"
    rf"(?: or (?:feelings|emotions|opinions|experiences))?{_ENDS}",
    r"\b(?:don't|do not|can't|cannot) (?:have|feel|experience) (?:personal )?(?:feelings|emotions)(?: or emotions)? "
    r"(?:like|as|the way) humans\b",
    rf"\b{_CANNOT} (?:see|view|process|analy[sz]e|access|see or interpret) images(?: directly)?{_ENDS}",
    rf"\b{_CANNOT} (?:see|view) the (?:image|painting|picture) you(?:'re| are) referring to\b",
    r"\bi (?:can't|cannot) (?:assist with that|(?:help with|fulfil+|comply with) (?:that|this|your) request)\b",
    rf"\bsorry, but i (?:can't|cannot) help with that{_ENDS}",
    r"\bplease (?:upload|attach|provide|share|describe) the (?:image|painting|picture|artwork)\b",
    r"^(?:sure|certainly|of course|absolutely)\W+here(?:'s| is| are) (?:an?|one|some|your) (?:[a-z-]+,? ){0,4}"
    r"(?:sentences?|explanations?|responses?|captions?|descriptions?|answers?|options)\b",
    r"^here(?:'s| is) (?:an?|one|your) (?:[a-z-]+,? ){0,4}(?:sentence|response|caption)(?=:| you can use| explaining)",
    r"\blet me know if you(?:'d| would)? (?:like|want|need) (?:me to|another|a (?:shorter|longer|different|more))\b",
    r"\bwould you like me to (?:make|write|rewrite|rephrase|shorten|expand|adjust|give|provide)\b",
    r"\b(?:chatgpt|copilot|gemini) said:",
    r"\bchatgpt can make mistakes\b",
    r"بصفتي (?:نموذج|ذكاء)|كنموذج (?:لغوي|ذكاء)|أنا (?:مجرد )?نموذج لغوي",
    r"\b(?:als|ich bin (?:nur )?eine?) (?:ki-sprachmodell|ki-modell|sprachmodell)\b",
    r"\bals ki (?:habe|kann|empfinde) ich\b",
    r"\b(?:como|soy un) modelo de lenguaje\b",
    rf"(?:{_OPENS}como|\bsoy)(?: una)? (?:ia|inteligencia artificial),? no\b",
    r"\b(?:en tant que|je suis un) modèle de langage\b|\ben tant qu'(?:ia|intelligence artificielle),? je\b",
    r"भाषा मॉडल (?:के रूप में|होने के नाते|हूँ|हूं)|एक (?:ai|एआई) (?:के रूप में|होने के नाते)",
    r"(?:ai|人工知能|言語モデル)(?:として|なので|であるため)、?(?:私|個人的な|感情)|私は(?:ai|人工知能|言語モデル)",
    r"(?:ai|인공지능|언어 ?모델)(?:으?로서|이기 때문에)|저는 (?:ai|인공지능|언어 ?모델)(?:이라|라서|입니다)",
    r"\b(?:como|sou)(?: um)? modelo de linguagem\b",
    rf"(?:{_OPENS}como|\bsou)(?: uma)? (?:ia|inteligência artificial),? (?:eu )?não\b",
    rf"\b(?:как|я(?: —)?) языковая модель\b|{_OPENS}как (?:ии|искусственный интеллект),? я\b",
    r"(?:作为|作為|我只?是)(?:一个|一個)? ?(?:ai|人工智能|语言模型|語言模型)"
    r"(?: ?(?:语言模型|語言模型|助手))?(?=[,。我])",
)
_ANY = re.compile("|".join(PHRASES))


def assistant_phrase(text: str) -> str:
    """The first such phrase in the text, in small letters, or an empty text."""
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().replace("’", "'").split())
    return found[0] if (found := _ANY.search(plain)) else ""


def evidence_of_assistant(text: str) -> str:
    """A sentence for the reviewer, or nothing."""
    return f"It says “{phrase}”." if (phrase := assistant_phrase(text)) else ""
