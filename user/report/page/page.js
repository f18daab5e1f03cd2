// Draws the data that page_data.c wrote. Strings become text nodes, and never markup.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const CHART = { width: 1160, left: 64, right: 24, top: 10, bottom: 26 };
const SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
const TIME_STEPS = [
  1, 10, 50, 200, SECOND, 2 * SECOND, 5 * SECOND, 15 * SECOND, MINUTE, 2 * MINUTE, 5 * MINUTE,
  15 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY,
];
const TABLES = {
  pause: "Pauses by operation",
  ttsp: "Time to safepoint",
  stall: "Stalls of one thread",
  collection: "Collections",
  phase: "Phases",
  status: "Concurrent status",
  compile: "Compilations",
};

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function html(tag, className, ...children) {
  return fill(document.createElement(tag), className ? { class: className } : {}, children);
}

function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function section(id, title, ...children) {
  return fill(html("section", "", html("h2", "", title)), { id }, children);
}

const count = (number) => number.toLocaleString("en-US");
const stamp = (ms) => new Date(ms).toISOString().replace("T", " ").slice(0, 23);
const percent = (part, whole) => `${Number((100 * part / (whole || 1)).toPrecision(3))}%`;
const causeKey = (group) => data.causes[group][0];
const key = (className, words) => html("span", "", html("i", `swatch ${className}`), words);

// Each column is [head, class].
function table(columns, rows) {
  const line = (tag, cells) => html("tr", "", cells.map((c, i) => html(tag, columns[i][1], c)));
  return html("table", "", line("th", columns.map(([head]) => head)),
    rows.map((cells) => line("td", cells)));
}

// Each part is [group, size, words]; a part with no group has the plain colour.
function bar(fraction, parts = []) {
  const node = html("div", "bar");
  node.style.width = `${100 * Math.min(fraction || 0, 1)}%`;
  const whole = parts.reduce((sum, [, size]) => sum + size, 0);
  for (const [group, size, words] of parts.length ? parts : [[]]) {
    if (size < whole / 100) continue; // it would still take a whole pixel
    const piece = node.appendChild(html("i", words && causeKey(group)));
    piece.style.width = words ? `${100 * size / whole}%` : "100%";
    if (words) piece.title = `${data.causes[group][1]} ${words}`;
  }
  return node;
}

function timeTicks(first, last) {
  const step = TIME_STEPS.find((ms) => (last - first) / ms <= 9) ?? Math.ceil((last - first) / 8);
  const [from, to] = step >= DAY ? [0, 10] : step >= HOUR ? [5, 16] : [11, step < SECOND ? 23 : 19];
  const ticks = [];
  for (let ms = Math.ceil(first / step) * step; ms <= last; ms += step) {
    ticks.push([ms, stamp(ms).slice(from, to)]);
  }
  return ticks;
}

// An empty chart with its axes, and the functions that place a time and a value on it.
function chart(target, height, ticks, scale, label) {
  const times = [target.pauses, target.heap].flatMap(({ points }) =>
    points.length ? [points[0][0], points.at(-1)[0]] : []);
  const first = Math.min(target.first, ...times);
  const last = Math.max(target.last, first + 1, ...times);
  const [low, high] = [scale(ticks[0][0]), scale(ticks.at(-1)[0])];
  const [right, bottom] = [CHART.width - CHART.right, height - CHART.bottom];
  const x = (ms) => (CHART.left + (ms - first) / (last - first) * (right - CHART.left)).toFixed(1);
  const y = (value) =>
    (bottom - (scale(value) - low) / (high - low) * (bottom - CHART.top)).toFixed(1);
  const node = svg("svg", { viewBox: `0 0 ${CHART.width} ${height}`, role: "img", "aria-label": label });

  for (const [value, words] of ticks) {
    node.append(svg("line", { x1: CHART.left, x2: right, y1: y(value), y2: y(value) }),
      svg("text", { x: CHART.left - 8, y: y(value), dy: 4, "text-anchor": "end" }, words));
  }
  for (const [ms, words] of timeTicks(first, last)) {
    node.append(svg("line", { x1: x(ms), x2: x(ms), y1: CHART.top, y2: bottom + 4 }),
      svg("text", { x: x(ms), y: height - 6, "text-anchor": "middle" }, words));
  }
  const dot = (ms, value, className, r, words) => node.append(svg("circle",
    { cx: x(ms), cy: y(value), r, class: className }, svg("title", {}, `${stamp(ms)}  ${words}`)));
  return { node, x, y, dot };
}

function pausesOverTime(target) {
  const { points, ticks, seen, slot } = target.pauses;
  const title = "Pauses over time, by main cause";
  if (!points.length) {
    return section("timeline", title, html("p", "hint", "The log lists no single pause."));
  }
  const { node, dot } = chart(target, 300, ticks, (ns) => Math.log(Math.max(ns, 1)), title);
  const worst = new Map(target.worst.map((pause) => [`${pause.time} ${pause.duration[0]}`,
    [pause.time, ...pause.duration, pause.group, `\n${pause.event}\n${pause.explanation}`]]));
  const others = points.filter(([ms, ns]) => !worst.has(`${ms} ${ns}`));
  const radius = points.length > 1000 ? 2 : 3.5;

  for (const [ms, ns, words, group, more] of [...others, ...worst.values()]) {
    dot(ms, ns, causeKey(group), more ? Math.max(radius, 3.5) : radius,
      `${words}  ${more ?? data.causes[group][1]}`);
  }
  const groups = [...new Set(points.map((point) => point[3]))].sort((a, b) => a - b);
  return section("timeline", title,
    html("div", "legend", groups.map((group) => key(...data.causes[group]))), node,
    slot && html("p", "hint", `Of ${count(seen)} pauses, the worst are drawn, and the longest of ` +
      `each cause in every ${slot}. The percentiles count them all.`));
}

function heapOverTime(target) {
  const { points, ticks, seen, slot } = target.heap;
  if (!points.length) return null;
  const title = "Heap in use at each collection";
  const { node, x, y, dot } = chart(target, 220, ticks, (bytes) => bytes, title);

  for (const [index, className] of [[3, "none"], [1, "running"]]) {
    const known = points.filter((point) => index === 1 || point[3]);
    node.append(svg("polyline", {
      class: className, points: known.map((p) => `${x(p[0])},${y(p[index])}`).join(" "),
    }));
    for (const p of known) dot(p[0], p[index], className, points.length > 300 ? 1.3 : 2.5, p[2]);
  }
  return section("heap", title,
    html("div", "legend", key("none", "before"), key("running", "after")), node,
    slot && html("p", "hint",
      `Of ${count(seen)} collections, the one that left most in every ${slot} is drawn.`));
}

function tiles(totals) {
  const percentiles = Object.fromEntries(totals.percentiles);
  const figures = [
    ["traced", totals.traced[1]],
    [`stopped, ${percent(totals.stopped[0], totals.traced[0])}`, totals.stopped[1]],
    ["threads stalled", totals.stalled],
    ["pauses", count(totals.pauses)],
    ...["p50", "p99", "max"].map((name) => [`${name} pause`, percentiles[name]?.[1] ?? "-"]),
    ["events lost", totals.lost === undefined ? "unknown" : count(totals.lost)],
  ];
  return html("div", "tiles", figures.map(([name, value]) =>
    html("div", "tile", html("b", "", value), html("span", "", name))));
}

function percentiles({ percentiles: rows }) {
  if (!rows.length) return null;
  const longest = rows.at(-1)[1][0];
  return section("percentiles", "Pause percentiles",
    table([["Percentile", "words"], ["Length"], ["", "wide"]],
      rows.map(([name, [ns, words]]) => [name, words, bar(ns / longest)])));
}

function causes({ split }) {
  if (!split.length) return null;
  const whole = split.reduce((sum, [, ns]) => sum + ns, 0);
  return section("causes", "Where the stopped time went",
    table([["Cause", "words"], ["Total"], ["Share"], ["", "wide"]], split.map((part) =>
      [data.causes[part[0]][1], part[2], percent(part[1], whole), bar(part[1] / whole, [part])])));
}

function worstPauses({ worst }) {
  if (!worst.length) return null;
  const columns = [["Time (UTC)"], ["Stopped"], ["TTSP"], ["", "words"], ["Pause", "words"],
    ["Why", "words"]];
  return section("worst", "The worst pauses in the log", table(columns, worst.map((pause) => [
    stamp(pause.time), html("b", "", pause.duration[1]), pause.ttsp,
    bar(pause.duration[0] / worst[0].duration[0], pause.split),
    pause.details
      ? html("details", "", html("summary", "", pause.event), html("pre", "", pause.details))
      : pause.event,
    pause.explanation,
  ])));
}

function indented(label, depth) {
  const node = html("span", "", label);
  node.style.marginLeft = `${Math.max(depth - 1, 0)}em`;
  return node;
}

function histograms(name, { rows, more }) {
  if (!rows.length) return null;
  const most = Math.max(...rows.map((row) => row[6][0]));
  const columns = [["", "words"], ["Count"], ["p50"], ["p99"], ["Max"], ["Total"], ["", "wide"]];
  return section(name, TABLES[name] ?? name,
    table(columns, rows.map(([label, depth, number, p50, p99, max, [ns, total]]) =>
      [indented(label, depth), count(number), p50, p99, max, total, bar(ns / most)])),
    rows.some((row) => row[1]) && html("p", "hint", "A phase marked - is part of the one that it stands under."),
    more && html("p", "hint", `${count(more)} shorter ones are left out.`));
}

function evacuation({ evacuation: fields }) {
  if (!fields.length) return null;
  return section("evacuation", "Evacuation, in all",
    table([["", "words"], ["Total"]], fields.map((field) => field.split(" "))));
}

function findings({ findings: all, unchecked }) {
  return [
    ...all.map(({ severity, title, evidence, remedy }) => html("div", "finding",
      html("b", "", `${severity.toUpperCase()}: ${title}`),
      html("p", "", evidence),
      html("p", "advice", remedy))),
    !all.length && html("p", "finding", "No findings."),
    unchecked.length > 0 && html("p", "hint", `Not checked: ${unchecked.join(", ")}.`),
  ];
}

function show(target) {
  const { header: [title, ...notes], totals } = target;
  const parts = [
    html("h1", "", title),
    html("p", "hint", `${stamp(target.first)} to ${stamp(target.last)}. All times are UTC.`),
    notes.map((note) => html("p", "note", note)),
    totals && tiles(totals),
    totals && findings(totals),
    pausesOverTime(target),
    heapOverTime(target),
    totals && html("div", "pair", percentiles(totals), causes(totals)),
    worstPauses(target),
    totals && Object.entries(totals.tables).map((entry) => histograms(...entry)),
    totals && evacuation(totals),
    html("section", "",
      html("details", "", html("summary", "", "The summary as text"), html("pre", "", target.text))),
  ];
  document.title = `gctrace: ${title}`;
  document.getElementById("report").replaceChildren(...parts.flat().filter(Boolean));
}

function start() {
  const chooser = document.getElementById("targets");
  const omitted = data.omitted
    ? [`${count(data.omitted)} more targets, with shorter pauses, do not fit on this page.`] : [];

  document.getElementById("warnings").append(
    ...[...data.warnings, ...omitted].map((warning) => html("p", "note", warning)));
  for (const { header, first, worst } of data.targets) {
    const longest = worst.length ? `, worst pause ${worst[0].duration[1]}` : "";
    chooser.append(html("option", "", `${header[0]}, from ${stamp(first).slice(0, 19)}${longest}`));
  }
  chooser.hidden = data.targets.length < 2;
  chooser.addEventListener("change", () => show(data.targets[chooser.selectedIndex]));
  if (data.targets.length) show(data.targets[0]);
}

start();
