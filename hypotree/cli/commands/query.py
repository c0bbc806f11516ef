from typing import Annotated

from typer import Argument, Option

from hypotree.cli.client import Client
from hypotree.cli.options import AsJson, AsOf
from hypotree.cli.terminal import note, show, show_columns, show_json


def run(
    client: Client,
    body: Annotated[
        str, Argument(metavar="CONDITIONS", help="As after the :- of a rule, in single quotes.")
    ],
    limit: Annotated[int, Option("--limit", "-n", min=1, metavar="N", help="Show N rows.")] = 100,
    offset: Annotated[int, Option(min=0, metavar="N", help="Skip the first N.")] = 0,
    as_of: AsOf = None,
    as_json: AsJson = False,
) -> None:
    """Find all that meets some conditions, written as in a rule.

    Each capitalised variable is a column. With none, the answer is yes or no.

      hypotree query 'depends(X, "cuda"), not dead(X)'
      hypotree query 'confirmed("cuda")'
    """
    client.rewind(as_of)
    rows: list[list[str | int]] = []
    while True:  # One reply holds only as much as a model should read.
        page = client.ask(
            "query_beliefs", query=body, limit=limit - len(rows), offset=offset + len(rows)
        )
        rows += page.result["rows"]
        if not page.more or not page.result["rows"] or len(rows) == limit:
            break
    columns, total = page.result["columns"], page.result["total"]
    if as_json:
        show_json({"columns": columns, "rows": rows, "total": total})
    elif not columns:
        show("yes" if total else "no")
    elif rows:
        heading = [(column, "bold") for column in columns]
        show_columns([heading, *([str(value) for value in row] for row in rows)])
        if (left := total - offset - len(rows)) > 0:
            note(f"{left:,} more: raise --limit, or use --offset {offset + len(rows)}.")
    else:
        note(f"--offset skips all {total:,} rows." if total else "Nothing matches.")
