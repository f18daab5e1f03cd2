// The open pause, stall or cycle, beside the page or over its foot.
import { data, nameOf } from "../data/packed.js";
import { button, facts, fill, hint, html } from "../dom.js";
import { close, step, zoomTo } from "../navigation.js";
import { eventLink } from "../sections/event_lists.js";
import { reportCommand } from "../sections/figures.js";
import { causeTable } from "../sections/tables.js";
import { stamp, zoneName } from "../time.js";
import { count, duration, several, size } from "../units.js";
import { view } from "../view.js";
import { collectionFacts, phaseList, pools, stack, trigger } from "./collection.js";
import { cyclesAround, cycleTimeline } from "./cycle.js";

const panel = document.getElementById("panel");
const [title, body] = [html("h2"), html("div")];
let opener;

panel.append(
  html(
    "div.panel-head",
    title,
    html(
      "div.pager",
      button("‹", () => step(-1), { "aria-label": "Previous", title: "Previous (←)" }),
      button("›", () => step(1), { "aria-label": "Next", title: "Next (→)" }),
      button("Zoom", () => zoomTo(view.open), { title: "Zoom the charts to it" }),
      button("✕", close, { "aria-label": "Close", title: "Close (Esc)" }),
    ),
  ),
  body,
);
title.setAttribute("aria-live", "polite");

const cyclesOf = (event) =>
  cyclesAround(event).map((cycle) => [
    html("h3", "During ", eventLink(cycle, cycle.title), `, ${duration(cycle.ns)}`),
    cycle.details && collectionFacts(cycle.details),
    cycleTimeline(cycle),
  ]);

// Stacks come last, so that a deep one hides nothing.
function pauseBody(event) {
  const { causes, why, requester, collections = [], stack: frames } = event.details ?? {};

  return [
    causes && [html("h3", "Why it took that long"), causeTable(causes)],
    // Unless it only repeats the table.
    /[("\n]/.test(why ?? "") && html("p.explanation", why),
    collections.map((collection) => [
      html("h3", nameOf(collection.title)),
      collectionFacts(collection),
      phaseList(collection, event.ns),
      pools(collection),
    ]),
    cyclesOf(event),
    stack(requester && `Requested by thread "${requester}"`, frames),
    collections.map(trigger),
  ];
}

const BODIES = {
  pause: pauseBody,
  stall: (event) => !event.isSum && cyclesOf(event),
  cycle: (event) => [
    event.details && collectionFacts(event.details),
    html("h3", "Timeline"),
    cycleTimeline(event),
    event.details && [pools(event.details), trigger(event.details)],
  ],
};

function eventFacts({ kind, time, cause, count: events, isSum, details }) {
  const { operation, ttsp, ids, id, domain, thread, bytes, partial } = details ?? {};

  return facts([
    ["began", `${stamp(time)} ${zoneName()}${partial ? ", before the attach" : ""}`],
    ["operation", nameOf(operation)],
    ["GC id", ids?.join(", ") ?? id?.toString()],
    ["domain", domain?.toString()],
    ["time to safepoint", duration(ttsp)],
    ["main cause", kind === "pause" && data.causes[cause][1]],
    [
      "thread",
      kind === "stall" &&
        (details?.lower_bound ? "all together; they waited at least this long" : thread),
    ],
    ["allocating", kind === "stall" && size(bytes)],
    ["the sum of", isSum && events > 1 && several(events, "short wait")],
    ["the longest of", !isSum && events > 1 && `${count(events)} like it, close together`],
    ["unfinished", details?.unfinished && "it had not ended when the trace did"],
  ]);
}

const lacksDetails = ({ time, end, unitMs, kind }) =>
  hint(
    `The log is long, so the page has the phases and stacks of only the longer ${kind}s. ` +
      "For this one's: ",
    reportCommand(time, end + unitMs, "--events --phases"),
  );

// The focus goes to the panel as it opens, and back as it closes.
function moveFocus(wasOpen) {
  const { open: event } = view;
  const isAnother = event?.kind !== wasOpen?.kind || event?.index !== wasOpen?.index;

  if (event && !wasOpen) opener = document.activeElement;
  if (event && isAnother && !panel.contains(document.activeElement))
    panel.focus({ preventScroll: true });
  if (!event && wasOpen) opener?.focus({ preventScroll: true });
}

export function showPanel(wasOpen) {
  const { open: event } = view;

  panel.hidden = !event;
  document.body.classList.toggle("with-panel", Boolean(event));
  if (event) {
    fill(title, html("b", duration(event.ns)), " ", event.title);
    fill(body, eventFacts(event), !event.details && lacksDetails(event), BODIES[event.kind](event));
  }
  moveFocus(wasOpen);
}
