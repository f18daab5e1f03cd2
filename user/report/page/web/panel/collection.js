// The parts of the panel that describe one collection.
import { nameOf } from "../data/packed.js";
import { phasesOf } from "../data/phases.js";
import { bar, facts, folded, html, preformatted, table } from "../dom.js";
import { heapChange } from "../sections/event_lists.js";
import { indented } from "../sections/tables.js";
import { count, duration, size } from "../units.js";

const UNFOLDED_PHASES = 16;

export const collectionFacts = (collection) =>
  facts([
    ["heap", heapChange(collection)],
    ["live set", size(collection.live)],
    ["promoted", size(collection.promoted)],
    ["objects collected", count(collection.objects)],
    ["evacuation", collection.evacuation],
  ]);

export const pools = (collection) =>
  collection.pools &&
  table(
    [["Pool", "words"], ["Before"], ["After"], ["Limit"]],
    collection.pools.map(([name, ...sizes]) => [
      nameOf(name),
      ...[0, 1, 2].map((i) => size(sizes[i])),
    ]),
  );

export const phaseLabel = ({ name, level, workers }) =>
  indented(workers ? `${name} (longest of ${workers} workers)` : name, level);

// `draw(phases)` is given only the top level of a long list, and all of it behind a fold.
export function withParts(phases, draw) {
  const top = phases.filter(({ level }) => level === phases[0].level);

  if (phases.length <= UNFOLDED_PHASES || top.length === phases.length) return draw(phases);
  return [draw(top), folded(`All ${phases.length} phases`, draw(phases))];
}

export function phaseList(collection, wholeNs) {
  const phases = phasesOf(collection);

  return (
    phases.length > 0 &&
    html(
      "div.phases",
      withParts(phases, (some) =>
        table(
          [["Phase", "words"], ["Length"], ["", "wide"]],
          some.map((phase) => [phaseLabel(phase), duration(phase.ns), bar(phase.ns / wholeNs)]),
        ),
      ),
    )
  );
}

export const stack = (title, frames) =>
  (title || frames) &&
  html("div.stack", html("h3", title || "Stack"), frames && preformatted(frames.join("\n")));

export function trigger({ requester, thread, bytes, stack: frames }) {
  const allocating = bytes === undefined ? "" : `, allocating ${size(bytes)}`;

  return stack(
    thread
      ? `Triggered by thread "${thread}"${allocating}`
      : requester && `Requested by thread "${requester}"`,
    frames,
  );
}
