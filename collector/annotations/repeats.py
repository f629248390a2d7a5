"""Which imported rows are answers that another file, or a study, has given already. Frames in, frames out.

Every file's rows are kept, and the dataset is their union. So taking a file out leaves what the others hold.
"""

import polars as pl

COLLECTED = 0  # in place of a source's id
VOTE = ["painting", "emotion", "contrastive"]
NAMED = pl.col("rater").is_not_null()


def mark_repeats(rows: pl.DataFrame) -> pl.DataFrame:
    """Adds `repeat`, and `collected_here` for the repeats of collected answers.

    The rows are in the order of their arrival, with `source`, `anchor`, `language`, `utterance`, `rater`,
    `breadth` (how many other columns their import kept) and VOTE.
    """
    if rows["source"].n_unique() < 2:
        return rows.with_columns(repeat=False, collected_here=False)
    text, collected = pl.col("text"), pl.col("source") == COLLECTED
    work = rows.with_columns(text=pl.col("utterance").str.replace_many(["\r\n", "\xa0"], ["\n", " "]).str.strip_chars())
    # Normalising is slow, and changes no ASCII text.
    composed = pl.when(text.str.len_bytes() > text.str.len_chars()).then(text).str.normalize("NFC").fill_null(text)
    # Apostrophes come and go with the guard against formulas.
    # ArtEmis files name no language, so it tells only votes apart.
    plain_text = (
        pl.when(text != "").then(composed.str.replace_all("'", "", literal=True)).otherwise("\0" + pl.col("language"))
    )
    work = work.select(
        "source", *VOTE, "anchor", "language", "rater", "breadth", has_text=text != "", plain_text=plain_text.hash()
    )
    # Somebody else's vote is never a collected one. A collected text is known under any name.
    voter = pl.when(~pl.col("has_text")).then("rater")
    work = work.with_columns(answer=pl.struct(*VOTE, "anchor", "plain_text", voter).hash())

    # Equal answers by two people stay two: a file's second copy repeats only another's second copy.
    # An imported row that was here before a collected one is somebody else's.
    copy = _so_far(work, ~collected, ["answer", "source"]) - _so_far(work, collected, ["answer"])
    work = work.with_columns(copy=copy).with_columns(collected_here=~collected & (pl.col("copy") < 1))
    counted = ~pl.col("collected_here")
    if work["rater"].count():
        work = work.with_columns(answer=pl.struct("answer", "rater").hash())
        work = work.with_columns(copy=_so_far(work, counted & ~collected, ["answer", "source"]))
    work = work.with_columns(repeat=~collected & (~counted | ~_is_broadest(work)))
    imported, contrastive = counted & ~collected, counted & pl.col("contrastive")
    no_anchor, no_text = pl.col("anchor").is_null(), ~pl.col("has_text")
    if work["rater"].count():
        work = _yield_to_fuller_rows(work, no_anchor, among=contrastive & NAMED, alike=[*VOTE, "plain_text", "rater"])
        work = _yield_to_fuller_rows(
            work, no_text, among=imported & NAMED, alike=[*VOTE, "anchor", "language", "rater"]
        )
        # After those, so that no row gives way to one that does not stand.
        work = _yield_to_fuller_rows(work, ~NAMED, among=imported & ~no_text, alike=[*VOTE, "anchor", "plain_text"])
    work = _yield_to_fuller_rows(work, no_anchor, among=contrastive, alike=[*VOTE, "plain_text"])
    # A named rater's vote is not taken for a stranger's text, or a new survey would lose all who agree with an old one.
    work = _yield_to_fuller_rows(work, no_text & ~NAMED, among=imported, alike=[*VOTE, "anchor", "language"])
    return rows.hstack(work.select(pl.col("repeat") & ~collected, "collected_here"))


def wrongly_marked(rows: pl.DataFrame) -> pl.DataFrame:
    """Of rows from `mark_repeats`, the imported ones whose stored `dropped` must change."""
    return rows.filter(pl.col("source") != COLLECTED, pl.col("repeat") != pl.col("dropped"))


def _is_broadest(rows: pl.DataFrame) -> pl.Series:
    """Of the rows that are one answer, pick the one whose import kept the most columns, and of those the first."""
    is_first = pl.struct("answer", "copy", "collected_here", pl.col("source") == COLLECTED).is_first_distinct()
    if not rows["breadth"].max():
        return rows.select(is_first).to_series()
    in_order = rows.with_row_index("row").sort("breadth", descending=True, maintain_order=True)
    return in_order.select("row", first=is_first).sort("row")["first"]


def _yield_to_fuller_rows(rows: pl.DataFrame, lacking: pl.Expr, *, among: pl.Expr, alike: list[str]) -> pl.DataFrame:
    """Mark the rows that a fuller row repeats.

    Rows that lack a detail stand only for the people whom no fuller row stands for.

    Of rows that are otherwise alike, there are as many people as the file with the most has, or as they name.
    """
    if not rows.select((among & lacking).any()).item():
        return rows
    stands = among & ~pl.col("repeat")
    rows = rows.with_columns(group=pl.struct(alike).hash())
    rows = rows.with_columns(in_file=among.sum().over("group", "source"))
    people = pl.col("in_file").max().over("group")
    if "rater" not in alike and rows["rater"].count():
        people = pl.max_horizontal(people, (stands & NAMED).sum().over("group"))
    taken = (stands & ~lacking).sum().over("group") + _so_far(rows, stands & lacking, ["group"])
    return rows.with_columns(pl.col("repeat") | (stands & lacking & (taken > people)))


def _so_far(rows: pl.DataFrame, counted: pl.Expr, alike: list[str]) -> pl.Series:
    """For each row, how many alike rows up to and including it count. Sorting beats a window over tiny groups."""
    work = rows.select(group=pl.struct(alike).hash(), one=counted.cast(pl.Int32)).with_row_index("row")
    total, begins = pl.col("one").cum_sum(), pl.col("group").ne_missing(pl.col("group").shift())
    work = work.sort("group", maintain_order=True).select(
        "row", count=total - pl.when(begins).then(total - pl.col("one")).forward_fill()
    )
    return work.sort("row")["count"]
