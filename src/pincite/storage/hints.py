"""Advice for the query planner."""

from typing import Any

from sqlalchemy import FunctionElement
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler


class Mostly(FunctionElement[bool]):
    """Wraps a condition that most rows meet.

    SQLite keeps no statistics, takes any indexed column for a narrow one, and would walk through
    all of an organization's documents to find ten passages.
    """

    inherit_cache = True


@compiles(Mostly)
def _as_it_is(element: Mostly, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


@compiles(Mostly, "sqlite")
def _as_likely(element: Mostly, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely({_as_it_is(element, compiler, **options)})"
