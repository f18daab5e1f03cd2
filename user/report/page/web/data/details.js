// The descriptions of single events, which details.c has stored for as many as there was room for.
import { data, unpack } from "./packed.js";

export const KINDS = ["pause", "stall", "cycle"];
const inflated = new Map();

const chunksOf = (kind) => data.details[KINDS.indexOf(kind)];

function contents(chunk) {
  if (!inflated.has(chunk)) inflated.set(chunk, unpack(chunk[1]));
  return inflated.get(chunk);
}

// `row` counts over all targets. Undefined if the page has no description of it.
export function detailsOf(kind, row) {
  const chunk = chunksOf(kind).findLast(([first]) => first <= row);

  return chunk && contents(chunk)[row - chunk[0]];
}

// [row, description] for all that there are from one row to another.
export const detailsBetween = (kind, first, last) =>
  chunksOf(kind)
    .filter(([start], i, chunks) => start <= last && !(chunks[i + 1]?.[0] <= first))
    .flatMap((chunk) =>
      Object.entries(contents(chunk)).map(([key, details]) => [chunk[0] + Number(key), details]),
    )
    .filter(([row]) => row >= first && row <= last);
