"""Adds `field__among=ids` to querysets, for sets of ids too large for `__in`: SQLite limits a query's parameters."""

from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import models


class Among(models.Lookup):
    lookup_name = "among"
    prepare_rhs = False

    def __init__(self, column: Any, ids: Any) -> None:
        super().__init__(column, tuple(map(int, ids)))

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, Any]:
        if not self.rhs:
            raise EmptyResultSet
        column, parameters = self.process_lhs(compiler, connection)
        return f"{column} IN ({','.join(map(str, self.rhs))})", parameters


for field in (models.IntegerField, models.ForeignObject):
    field.register_lookup(Among)
