"""Reads the findings of a summary."""

from .tracer import Record


def ids(summary: Record) -> list[str]:
    return [finding["id"] for finding in summary["findings"]]


def warnings(summary: Record) -> list[str]:
    """The ids of those that are a warning or critical, worst first."""
    return [finding["id"] for finding in summary["findings"] if finding["severity"] != "info"]


def by_id(summary: Record, wanted: str) -> Record:
    found: list[Record] = [finding for finding in summary["findings"] if finding["id"] == wanted]
    assert found, f"no {wanted} in {summary['findings']}"
    return found[0]


def unchecked(summary: Record) -> dict[str, str]:
    return {entry["id"]: entry["reason"] for entry in summary.get("unchecked", [])}


def words(finding: Record) -> str:
    return f"{finding['title']}. {finding['evidence']} {finding['remedy']}"
