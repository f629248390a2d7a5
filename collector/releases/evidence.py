"""An answer's flags and typing numbers, as columns of the tables."""

import polars as pl

from collector.collecting.typing_evidence import Typing
from collector.core.frames import read_frame
from collector.crowd.flags.screening import unscreened
from collector.models import Flag
from collector.releases.frames import looked_up

_NOT_WHOLE_NUMBERS = {"spread": pl.Float64, "unshifted": pl.Boolean, "webdriver": pl.Boolean}
TYPING = pl.Struct({key: _NOT_WHOLE_NUMBERS.get(key, pl.Int32) for key in Typing.model_fields})


def read_screening() -> pl.DataFrame:
    """A row for each answer that has flags or awaits screening. Unlike its other columns, these change later."""
    flags = read_frame(Flag.objects.all(), assignment_id=pl.Int32, kind=pl.String)
    waiting = read_frame(unscreened(), assignment_id=("id", pl.Int32)).with_columns(screened=False)
    listed = flags.group_by("assignment_id").agg(flags=pl.col("kind").sort())
    return listed.join(waiting, on="assignment_id", how="full", coalesce=True)


def with_screening(rows: pl.DataFrame, screening: pl.DataFrame) -> pl.DataFrame:
    return rows.hstack(looked_up(screening, rows["assignment_id"])).with_columns(
        pl.col("flags").fill_null([]),
        screened=pl.when(pl.col("assignment_id").is_not_null()).then(pl.col("screened").fill_null(True)),
    )
