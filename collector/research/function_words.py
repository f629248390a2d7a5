"""English words that say little by themselves."""

# A sentence that stops at one of these is unfinished.
DANGLING = frozenset(
    """a an the and or but nor because although if than whose which that's of to with from for at by as into onto my
    your their its our is are was were be been am has have had very such every it's i i'm we they he she makes make
    gives seems reminds""".split()  # noqa: SIM905
)
FUNCTION_WORDS = DANGLING | frozenset(
    """about all also any being both can could did do does each her here him his how in it just like me more most no
    not on one so some that them then there these this those too up us what when where while who will would
    you""".split()  # noqa: SIM905
)
