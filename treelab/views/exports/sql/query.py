"""The whole SELECT."""

from sqlglot import exp

from treelab.core.errors import TreelabError, unknown
from treelab.core.tree import Tree
from treelab.views.exports.sql.cases import whole_tree
from treelab.views.exports.sql.dialects import DIALECTS, Dialect
from treelab.views.exports.sql.fractional import shared_out
from treelab.views.exports.sql.inputs import SOURCE, inputs

BIG_TREE = 200  # nodes


def as_sql(
    tree: Tree, table: str = "data", schema: str | None = None, dialect: str = "sqlite"
) -> str:
    """A query for every column of `table`, and then `prediction`."""
    if dialect not in DIALECTS:
        raise unknown("SQL dialect", dialect, DIALECTS)
    database = DIALECTS[dialect]
    source = exp.Table(
        this=database.identifier(table),
        db=database.identifier(schema) if schema else None,
        alias=exp.TableAlias(this=exp.to_identifier(SOURCE)),
    )
    prediction = exp.Alias(this=_prediction(tree, database), alias=exp.to_identifier("prediction"))
    cells = exp.column(exp.Star(), SOURCE)
    if database.advice and tree.n_nodes >= BIG_TREE:
        cells.add_comments([database.advice])
    query = exp.Select(expressions=[cells, prediction])
    return query.from_(source, copy=False).sql(database.name, pretty=True, copy=False) + "\n"


def _prediction(tree: Tree, dialect: Dialect) -> exp.Expr:
    if len({isinstance(label, str) for label in tree.target.categories}) > 1:
        raise TreelabError(
            "The classes mix numbers and text, and an SQL column has one type. "
            "Make them all text, or export the tree as python."
        )
    result = whole_tree(tree, dialect)
    if tree.missing == "fractional" and tree.n_nodes > 1:
        result = exp.Coalesce(this=result, expressions=[shared_out(tree, dialect)])
    if tree.label(tree.outcomes).dtype.kind == "f":
        result = exp.cast(result, "DOUBLE", copy=False)
    if tree.n_nodes == 1:
        return result
    select = exp.Select(expressions=[result]).from_(inputs(tree, dialect), copy=False)
    return exp.Subquery(this=select)
