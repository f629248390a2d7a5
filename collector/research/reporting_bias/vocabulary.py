"""The frequent content words of a set of explanations."""

import polars as pl

# Function words, and words about the act of viewing, which name nothing in a picture.
NOT_CONTENT = """
a about above across after again against all almost along also although always am among an and another any anything
are around as at away back be because been before behind being below beside between both but by can cannot could did
do does doing done down during each either else enough even ever every everything few for from front get gets
getting give gives giving go goes going got had has have having he her here hers herself him himself his how however
i if in inside into is it its itself just kind know less let like lot lots made make makes making many may maybe me
might more most much must my myself near nearly next no none nor not nothing now of off often on once one only onto
or other others our out outside over own perhaps quite rather really same several shall she should side since so
some somebody someone something somewhat sort still such than that the their them themselves then there these they
thing things this those though three through to together too top toward towards two under until up upon us use used
very want wants was way we well were what whatever when where whether which while who whole whom whose why will with
within without would yet you your
appear appears art artist artwork depicted evoke evokes feel feeling feelings feels felt image look looked looking
looks paint painted painter painting paintings photo picture piece remind reminds scene see seeing seem seemed seems
seen sense show showing shown shows think thinking view
""".split()  # noqa: SIM905


def mentions(texts: pl.Series) -> pl.DataFrame:
    """A `row` of the texts and a `word`, once for each content word that it has. Plurals join their singular."""
    found = (
        pl.DataFrame(
            {"word": texts.str.to_lowercase().str.replace_all(r"\w+n['’]t\b|['’]\w+", "").str.extract_all(r"[a-z]{3,}")}
        )
        .with_row_index("row")
        .explode("word")
        .filter(~pl.col("word").is_in(NOT_CONTENT))
    )
    known = set(found["word"].unique())
    singulars = {word: single for word in known if (single := _singular(word, known))}
    return found.with_columns(pl.col("word").replace(singulars)).unique(maintain_order=True)


def _singular(word: str, known: set[str]) -> str | None:
    if not word.endswith("s") or word.endswith(("ss", "us")):
        return None
    guesses = [word[:-1], word.removesuffix("ies") + "y"] + [word[:-2]] * word.endswith(
        ("ches", "shes", "sses", "xes", "uses")
    )
    return next((guess for guess in guesses if guess in known), None)
