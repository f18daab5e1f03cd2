// The keyboard's shortcuts, and their list on the page.
import { folded, html } from "./dom.js";
import { close, openLongest, pan, showWhole, step, zoom } from "./navigation.js";

const SHORTCUTS = [
  {
    label: "← →",
    help: "previous and next pause",
    keys: { ArrowLeft: () => step(-1), ArrowRight: () => step(1) },
  },
  { label: "p", help: "longest pause in the range", keys: { p: () => openLongest("pause") } },
  { label: "s", help: "longest stall", keys: { s: () => openLongest("stall") } },
  { label: "c", help: "longest cycle", keys: { c: () => openLongest("cycle") } },
  { label: "Esc", help: "close it", keys: { Escape: close } },
  {
    label: "+ -",
    help: "zoom",
    keys: { "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2) },
  },
  { label: ", .", help: "earlier and later", keys: { ",": () => pan(-1), ".": () => pan(1) } },
  { label: "0", help: "the whole log", keys: { 0: showWhole } },
];

function onKey(event) {
  const { key, target } = event;
  const action = SHORTCUTS.find(({ keys }) => Object.hasOwn(keys, key))?.keys[key];
  const scrollsSideways = key.startsWith("Arrow") && target.matches("pre, .scroller");
  const isTyping = target.matches("input, select") && key !== "Escape";

  if (!action || event.ctrlKey || event.metaKey || event.altKey || isTyping || scrollsSideways)
    return;
  event.preventDefault();
  action();
}

export const listenForKeys = () => document.addEventListener("keydown", onKey);

export const keyHelp = () =>
  folded(
    "Drag across a chart to zoom, and click a dot to open it. Keys",
    html(
      "div.legend",
      SHORTCUTS.map(({ label, help }) => html("span", html("kbd", label), help)),
    ),
  );
