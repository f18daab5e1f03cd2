// The main figures of the chosen range.
import { hint, html } from "../dom.js";
import { rfc3339 } from "../time.js";
import { count, duration, rate, shareOf, size } from "../units.js";
import { view } from "../view.js";

// What to run for all that the log has of a stretch of time.
export const reportCommand = (from, to, more) =>
  html(
    "code",
    [
      `gctrace report LOG -p ${view.process.pid}`,
      `--since ${rfc3339(Math.floor(from))}`,
      `--until ${rfc3339(Math.ceil(to))}`,
      more,
    ]
      .filter(Boolean)
      .join(" "),
  );

function scope({ isOfSummary, caveats }) {
  if (isOfSummary) {
    return (
      !view.isWhole && hint("These figures are of the whole log, which lists no single events.")
    );
  }
  return hint(
    caveats.map((caveat) => `${caveat} `),
    !view.isWhole && [
      "The findings above are of the whole log. For those of this range: ",
      reportCommand(view.from, view.to),
    ],
  );
}

export function figures(totals) {
  if (totals.isUnknown) return null;
  const { spanNs, stopped, stalled, isLowerBound, live, limit } = totals;
  const atLeast = (words, holds = isLowerBound) => words && `${holds ? "≥ " : ""}${words}`;
  const withShare = (name, ns) => [name, shareOf(ns, spanNs)].filter(Boolean).join(", ");
  const percentiles = new Map(totals.percentiles);
  const tiles = [
    ["span", totals.isOfSummary ? "traced" : "in the range", duration(spanNs)],
    ["stopped", withShare("stopped", stopped), atLeast(duration(stopped))],
    [
      "stalled",
      withShare("stalled", stalled),
      atLeast(duration(stalled), isLowerBound || view.process.headline.stalled_at_least) ||
        "unknown",
    ],
    ["pauses", "pauses", atLeast(count(totals.pauses))],
    ["p50", "p50 pause", duration(percentiles.get(500))],
    ["p99", "p99 pause", duration(percentiles.get(990))],
    ["max", "longest pause", duration(totals.max)],
    ["allocation", "allocated", rate(totals.allocationRate)],
    ["live", limit ? `live, of ${size(limit)}` : "live", size(live)],
  ];

  return [
    html(
      "div#figures",
      tiles.map(([id, name, value]) =>
        html(`div#${id}-figure.tile`, html("b", value || "-"), html("span", name)),
      ),
    ),
    scope(totals),
  ];
}
