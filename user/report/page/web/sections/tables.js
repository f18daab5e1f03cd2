// The tables of totals.
import { data } from "../data/packed.js";
import { total } from "../data/statistics.js";
import { bar, element, folded, hint, html, section, table } from "../dom.js";
import { count, duration, shareOf } from "../units.js";

const OF_THE_RANGE = { pause: "Pauses by operation", collection: "Collections", phase: "Phases" };
const OF_THE_WHOLE_LOG = {
  ttsp: "Time to safepoint",
  status: "Concurrent status",
  compile: "Compilations",
};
const UNFOLDED_ROWS = 25;

export const indented = (label, depth) =>
  element("span.indented", { style: { marginLeft: `${Math.min(depth, 8) * 0.8}em` } }, label);

export function histogramTable({ rows, more, caveat }, colour) {
  const most = Math.max(...rows.map((row) => row.sum));
  const columns = [
    ["", "words"],
    ["Count"],
    ["p50", "minor"],
    ["p99", "minor"],
    ["Longest"],
    ["Total"],
    ["", "wide minor"],
  ];
  const tableOf = (some) =>
    table(
      columns,
      some.map((row) => [
        indented(row.label, Math.max((row.depth ?? 0) - 1, 0)),
        count(row.count),
        duration(row.p50),
        duration(row.p99),
        duration(row.max),
        duration(row.sum),
        bar(row.sum / most, colour),
      ]),
    );
  const top = rows.filter((row) => !row.depth);
  const isLong = rows.length > UNFOLDED_ROWS && top.length < rows.length;

  return [
    tableOf(isLong ? top : rows),
    isLong && folded("With their parts", tableOf(rows)),
    more > 0 && hint(`${count(more)} shorter ones are left out.`),
    caveat && hint(caveat),
  ];
}

const histogramSections = (titles, tables, suffix = "") =>
  Object.entries(titles)
    .filter(([name]) => tables[name]?.rows.some((row) => row.sum))
    .map(([name, title]) =>
      section(
        `${name}-table`,
        `${tables[name].title ?? title}${suffix}`,
        histogramTable(tables[name]),
      ),
    );

function percentileTable(percentiles) {
  const longest = percentiles.at(-1)[1];

  return table(
    [["Percentile", "words"], ["Length"], ["", "wide"]],
    percentiles.map(([perMille, ns]) => [
      perMille === 1000 ? "longest" : `p${perMille / 10}`,
      duration(ns),
      bar(ns / longest),
    ]),
  );
}

// Each of `causes` is [cause, ns].
export function causeTable(causes) {
  const whole = total(causes, ([, ns]) => ns);

  return table(
    [["Cause", "words"], ["Time"], ["Share"], ["", "wide"]],
    causes.map(([cause, ns]) => [
      data.causes[cause][1],
      duration(ns),
      shareOf(ns, whole),
      bar(ns / whole, data.causes[cause][0]),
    ]),
  );
}

export function rangeTables({ percentiles, causes, causesAreMain, tables: all }) {
  return [
    html(
      "div.pair",
      percentiles?.length > 0 &&
        section("percentiles", "Pause percentiles", percentileTable(percentiles)),
      causes?.length > 0 &&
        section(
          "causes",
          causesAreMain
            ? "Time stopped, by each pause's main cause"
            : "Where the stopped time went",
          causeTable(causes),
        ),
    ),
    histogramSections(OF_THE_RANGE, all),
  ];
}

// Those that only a summary has.
export function wholeLogTables({ report: { summary } }) {
  return (
    summary && [
      summary.evacuation &&
        section("evacuation", "Evacuation, in the whole log", html("p", summary.evacuation)),
      histogramSections(OF_THE_WHOLE_LOG, summary.tables, ", in the whole log"),
    ]
  );
}
