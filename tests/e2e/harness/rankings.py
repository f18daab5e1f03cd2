"""A summary's tables of what happened most."""

from .tracer import Record


def ranking(summary: Record, name: str) -> dict[str, int]:
    """The counts of one table by label, which must come largest first."""
    rows = {r["label"]: r["count"] for r in summary.get("rankings", []) if r["name"] == name}
    assert list(rows.values()) == sorted(rows.values(), reverse=True)
    return rows
