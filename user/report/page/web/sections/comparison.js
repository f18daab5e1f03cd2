// The two runs of --compare, side by side.
import { data } from "../data/packed.js";
import { facts, folded, hint, html, section, table } from "../dom.js";
import { stretch } from "../time.js";
import { count } from "../units.js";

const marked = (direction, words) =>
  html(`span.change${{ better: ".better", worse: ".critical" }[direction] ?? ""}`, words);

const runWords = (run) =>
  run ? `${run.title}, ${stretch(run.first / 1000, run.last / 1000)}` : "no such program";

function pair({ before, after, changes, findings }) {
  const notes = Object.entries({ before, after }).flatMap(([side, run]) =>
    (run?.notes ?? []).map((note) => html("li", `${side}: ${note}`)),
  );

  return html(
    "div.compared",
    facts([
      ["before", runWords(before)],
      ["after", runWords(after)],
    ]),
    html(
      "div.pair",
      changes.length > 0 &&
        table(
          [["", "words"], ["Before"], ["After"], ["Change"]],
          changes.map((row) => [
            row.label,
            row.before,
            row.after,
            marked(row.direction, `${row.change} ${row.direction}`),
          ]),
        ),
      findings.length > 0 &&
        table(
          [
            ["Finding", "words"],
            ["Change", "words"],
          ],
          findings.map((finding) => [
            [
              html("b", finding.title),
              ` (${finding.severity})`,
              hint(finding.evidence),
              hint(finding.reason),
            ],
            marked(finding.direction, finding.change),
          ]),
        ),
    ),
    notes.length > 0 && html("ul.note", notes),
  );
}

// The pair that the process is in comes first.
export function comparison(process) {
  if (!data.comparisons) return null;
  const { list, omitted } = data.comparisons;
  const own = list.find(({ after }) => after?.pids.includes(process.pid));
  const others = list.filter((other) => other !== own);

  return section(
    "comparison",
    "Before and after",
    own && pair(own),
    others.length > 0 && folded(`Other programs: ${count(others.length)}`, others.map(pair)),
    omitted > 0 && hint(`${count(omitted)} more do not fit on this page.`),
  );
}
