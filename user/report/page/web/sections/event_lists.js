// The stalls, pauses and cycles of the range, a few at a time, each a link that opens it.
import { data } from "../data/packed.js";
import { bar, button, choice, element, fill, html, table } from "../dom.js";
import { stamp, zoneName } from "../time.js";
import { count, duration, several, size } from "../units.js";
import { fragment, view } from "../view.js";
import { histogramTable } from "./tables.js";

const PER_PAGE = 10;
const orders = { pause: "longest", stall: "longest", cycle: "longest" };

export const eventLink = (event, ...words) =>
  element("a", { href: fragment({ open: event }) }, words);

export const heapChange = ({ before, after } = {}) =>
  after !== undefined && [size(before), size(after)].filter(Boolean).join(" → ");

function stallRemark({ count: waits, isSum, details }) {
  const who = details?.thread
    ? `thread "${details.thread}"`
    : details?.lower_bound && "all threads";

  return [who, isSum && waits > 1 && several(waits, "short wait")].filter(Boolean).join(", ");
}

const LISTS = {
  stall: { title: "Stalls", last: "Who waited", remark: stallRemark, colour: () => "stall" },
  pause: {
    title: "Pauses",
    last: "Why",
    remark: ({ cause, details }) => details?.why ?? data.causes[cause][1],
    colour: ({ cause }) => data.causes[cause][0],
  },
  cycle: {
    title: "Cycles",
    last: "Heap",
    remark: ({ details }) => heapChange(details),
    colour: () => "concurrent",
  },
};

function eventTable(kind, rows, longest) {
  const { last, remark, colour } = LISTS[kind];
  const columns = [
    [`Time (${zoneName()})`, "moment"],
    ["Length"],
    ["", "narrow minor"],
    ["What", "words what"],
    [last, "words minor"],
  ];

  return table(
    columns,
    Array.from(rows, (row) => {
      const event = view.process.eventAt(kind, row);

      return [
        eventLink(event, stamp(event.time)),
        html("b", duration(event.ns)),
        bar(event.ns / longest, colour(event)),
        event.title,
        remark(event),
      ];
    }),
  );
}

function eventList(kind, rows, above) {
  const series = view.process.events[kind];
  const longest = series.value[series.largest(rows, 1)[0]];
  const [body, position] = [html("div"), element("span", { "aria-live": "polite" })];
  let first = 0;

  function show(wanted) {
    if (wanted < 0 || wanted >= rows.length) return;
    first = wanted;
    const end = Math.min(first + PER_PAGE, rows.length);
    const ordered = orders[kind] === "longest" ? series.largest(rows, end) : rows;

    fill(body, eventTable(kind, ordered.slice(first, end), longest));
    fill(position, `${count(first + 1)} to ${count(end)} of ${count(rows.length)}`);
  }

  show(0);
  return html(
    `section#${kind}-list`,
    html(
      "div.caption",
      html("h2", LISTS[kind].title),
      choice(
        "Order",
        [
          ["longest", "Longest first"],
          ["time", "By time"],
        ],
        orders[kind],
        (order) => {
          orders[kind] = order;
          show(0);
        },
      ),
      html(
        "div.pager",
        position,
        button("‹", () => show(first - PER_PAGE), { "aria-label": `Previous ${kind}s` }),
        button("›", () => show(first + PER_PAGE), { "aria-label": `Next ${kind}s` }),
      ),
    ),
    above,
    body,
  );
}

// Stalls come first, as they may be all that is wrong.
export function eventLists({ rows, tables }) {
  const stallTotals = tables.stall?.rows.length > 0 && histogramTable(tables.stall, "stall");

  return [
    rows.stall.length
      ? eventList("stall", rows.stall, stallTotals)
      : stallTotals && html("section#stall-list", html("h2", "Stalls"), stallTotals),
    ["pause", "cycle"].map((kind) => rows[kind].length > 0 && eventList(kind, rows[kind])),
  ];
}
