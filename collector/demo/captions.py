"""Synthetic explanations, put together from stock phrases."""

import numpy as np

PHRASES = {
    "amusement": ("looks like a toy and makes me smile", "seems silly and playful", "is like a cartoon"),
    "awe": ("is so vast that I feel tiny", "looks majestic and almost holy", "takes my breath away"),
    "contentment": ("looks calm and peaceful", "reminds me of a quiet holiday", "makes me want to sit and relax"),
    "excitement": ("promises an adventure", "is bursting with energy", "makes me want to run and dance"),
    "anger": ("looks ruined, which makes me furious", "seems to shout with rage", "feels hostile and cruel"),
    "disgust": ("looks rotten and sickly", "seems dirty, as if it smells", "has the colour of mould"),
    "fear": ("warns that danger is coming", "seems to hide something scary", "looks haunted and threatening"),
    "sadness": ("looks lonely and forgotten", "reminds me of someone I lost", "feels gloomy, like a farewell"),
    "something else": ("leaves me puzzled", "makes me curious about the place", "is plain and a little boring"),
}
FORMS = (
    "The {adjective} {thing} {phrase}.",
    "The {thing} near the {adjective} {other} {phrase}.",
    "To me the {adjective} {thing} {phrase}.",
    "With that {adjective} {other}, the {thing} {phrase}.",
)


def caption(emotion: str, things: list[str], adjectives: tuple[str, ...], rng: np.random.Generator) -> str:
    thing, other = rng.choice(sorted(set(things)), 2, replace=False)
    return str(rng.choice(FORMS)).format(
        thing=thing, other=other, adjective=rng.choice(adjectives), phrase=rng.choice(PHRASES[emotion])
    )
