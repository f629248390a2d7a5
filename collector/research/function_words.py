"""Function words, such as "the", in English, Spanish and Arabic. The lists are model-written."""

# An English sentence that stops at one of these is unfinished.
DANGLING = frozenset(
    """a an the and or but nor because although if than whose which that's of to with from for at by as into onto in on
    my your their its our is are was were be been am has have had very such every it's i i'm we they he she makes make
    gives seems reminds""".split()  # noqa: SIM905
)
_ENGLISH = """about above across after again against all along also among any around before behind being below beside
    between both can can't could did didn't do does doesn't don't down during each even her here him his how isn't it
    just like may me might more most much near no not off one only other out over own should so some still that them
    then there there's these they're this those though through too under until up us what when where while who why will
    without would yet you"""
_SPANISH = """al como con cuando de del donde el ella ellas ellos en entre es esa ese eso esta este esto está están
    hay la las le les lo los me mi muy más ni no o para pero por porque que se si sobre su
    sus un una unas unos y ya él"""
_ARABIC = """أن أو إلى إن التي الذي بعد بين به بها تلك ثم ذلك على عن عند في فيه فيها قد كان كانت كل كما
    لا لأن لكن لم له لها ما مع من هذا هذه هناك هو هي و"""
FUNCTION_WORDS = DANGLING.union(_ENGLISH.split(), _SPANISH.split(), _ARABIC.split())
