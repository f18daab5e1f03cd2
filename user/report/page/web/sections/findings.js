// What is wrong, and what the report cannot vouch for.
import { facts, folded, html } from "../dom.js";
import { several } from "../units.js";

export const severityBadge = (severity) => html(`span.badge.${severity}`, severity.toUpperCase());

// A remedy may end with a command, which is set apart so that it can be copied.
function remedyText(remedy = "") {
  const start = remedy.search(/(?<=: )(?:gctrace|jcmd) [^:]*[^.]$/);

  return start < 0 ? remedy : [remedy.slice(0, start), html("code", remedy.slice(start))];
}

export function findings({ report: { summary } }) {
  if (!summary)
    return html("div#findings", html("p.finding", "The log has no summary to draw findings from."));
  const { findings: all, unchecked } = summary;

  return html(
    "div#findings",
    all.map(({ severity, title, evidence, remedy }) =>
      html(
        `div.finding.${severity}`,
        html("h2", severityBadge(severity), title),
        html("p", evidence),
        html("p.remedy", remedyText(remedy)),
      ),
    ),
    !all.length &&
      html(
        "p.finding",
        unchecked.length ? "No findings, of those that could be checked." : "No findings.",
      ),
  );
}

// Each pair is [what, why not]. Those with one reason share a line.
function reasons(title, pairs) {
  const byReason = new Map();

  for (const [what, why] of new Map(pairs)) byReason.set(why, [...(byReason.get(why) ?? []), what]);
  return (
    pairs.length > 0 &&
    folded(
      `${title}: ${[...new Map(pairs).keys()].join(", ")}`,
      facts([...byReason].map(([why, all]) => [all.join(", "), why])),
    )
  );
}

export function caveats({ report: { summary, unavailable, notes } }) {
  const lost = summary?.lost > 0 && `${several(summary.lost, "event")} lost while tracing`;

  return html(
    "div#caveats",
    reasons("Not checked", summary?.unchecked ?? []),
    reasons("Could not be traced", unavailable),
    (notes.length > 0 || lost) &&
      html(
        "ul.note",
        [lost, ...notes].filter(Boolean).map((note) => html("li", note)),
      ),
  );
}
