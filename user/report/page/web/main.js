// Lays the page out, and redraws the parts that a change of the view concerns.
import { Charts } from "./charts/charts.js";
import { rangeTotals } from "./data/totals.js";
import { fill, folded, html, preformatted } from "./dom.js";
import { listenForKeys } from "./keys.js";
import { showPanel } from "./panel/panel.js";
import { comparison } from "./sections/comparison.js";
import { eventLists } from "./sections/event_lists.js";
import { figures } from "./sections/figures.js";
import { caveats, findings } from "./sections/findings.js";
import { flameGraph } from "./sections/flame_graph.js";
import { heading, ProcessMenu, titleOf } from "./sections/processes.js";
import { RangeBar } from "./sections/range_bar.js";
import { rangeTables, wholeLogTables } from "./sections/tables.js";
import { setZone } from "./time.js";
import { view, watchView } from "./view.js";

const menu = new ProcessMenu(document.getElementById("top"));
const rangeBar = new RangeBar();
const places = Object.fromEntries(
  ["heading", "comparison", "figures", "lists", "tables"].map((name) => [name, html("div")]),
);
let charts;

function showProcess(process) {
  charts?.destroy();
  charts = new Charts(process);
  document.title = `gctrace: ${titleOf(process)}`;
  fill(
    document.getElementById("report"),
    places.heading,
    findings(process),
    places.comparison,
    caveats(process),
    rangeBar.node,
    places.figures,
    charts.node,
    places.lists,
    flameGraph(process),
    places.tables,
    wholeLogTables(process),
    html("section", folded("The summary as text", preformatted(process.report.text))),
  );
}

function showRange() {
  const totals = rangeTotals(view);

  menu.show();
  fill(places.heading, heading(view.process));
  fill(places.comparison, comparison(view.process));
  rangeBar.show();
  fill(places.figures, figures(totals));
  fill(places.lists, eventLists(totals));
  fill(places.tables, rangeTables(totals));
  charts.showRange();
}

function show(before) {
  const changed = (...names) => names.some((name) => view[name] !== before[name]);

  setZone(view.zone);
  // First, as it decides how wide the charts are.
  showPanel(before.open);
  if (changed("process")) showProcess(view.process);
  if (changed("process", "from", "to", "zone")) showRange();
  charts.showOpen();
}

watchView(show);
listenForKeys();
window
  .matchMedia("(prefers-color-scheme: dark)")
  .addEventListener("change", () => charts.showRange());
