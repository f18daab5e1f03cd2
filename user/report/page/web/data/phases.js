// The phases of collections, from their descriptions.
import { nameOf } from "./packed.js";
import { spread, total } from "./statistics.js";

// In order of their start, each before its parts. `offset` is undefined where it is not known.
export const phasesOf = (collection) =>
  (collection.phases ?? []).map(([name, level, ns, offset, concurrent, workers]) => ({
    name: nameOf(name),
    level,
    ns: ns ?? undefined,
    offset: offset ?? undefined,
    concurrent,
    workers,
  }));

function addCollection(root, collection) {
  const path = [root];

  for (const { name, level, ns } of phasesOf(collection)) {
    while (path.at(-1).level >= level) path.pop();
    const { parts } = path.at(-1);

    if (!parts.has(name)) parts.set(name, { name, level, values: [], parts: new Map() });
    path.push(parts.get(name));
    if (ns !== undefined) parts.get(name).values.push(ns);
  }
}

function rowsBelow(node, depth) {
  return [...node.parts.values()]
    .map((part) => {
      const sorted = Float64Array.from(part.values).sort();
      const label = `${depth ? "- " : ""}${part.name}`;
      const sum = total(sorted, (ns) => ns);

      return [
        { label, depth, count: sorted.length, ...spread(sorted), max: sorted.at(-1), sum },
        ...rowsBelow(part, depth + 1),
      ];
    })
    .sort((a, b) => b[0].sum - a[0].sum)
    .flat();
}

// A table like a summary's: each phase is followed by its parts, longest first.
export function phaseTable(collections) {
  const root = { level: -1, parts: new Map() };

  for (const collection of collections) addCollection(root, collection);
  return { rows: rowsBelow(root, 0) };
}
