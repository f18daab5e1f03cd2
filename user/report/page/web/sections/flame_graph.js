// Who allocated: the stacks of --alloc, callers above and the class at the bottom.
import { element, fill, hint, html, percentage, section } from "../dom.js";
import { shareOf, size } from "../units.js";

// Narrower frames could not be seen or hit.
const MIN_SHARE = 0.003;
const ROW_EM = 1.6;
const TINTS = 4;

// Each site is [bytes, outermost frame, ..., class].
function treeOf(sites) {
  const root = { name: "all", bytes: 0, depth: 0, children: new Map() };

  for (const [bytes, ...path] of sites) {
    let node = root;

    root.bytes += bytes;
    path.forEach((name, i) => {
      const isClass = i === path.length - 1;
      const key = `${isClass} ${name}`;

      if (!node.children.has(key)) {
        node.children.set(key, {
          name,
          isClass,
          bytes: 0,
          depth: i + 1,
          parent: node,
          children: new Map(),
        });
      }
      node = node.children.get(key);
      node.bytes += bytes;
    });
  }
  return root;
}

// The frame in focus and its callers take the whole width. Each box is { node, left, width }.
function layOut(focus) {
  const boxes = [];
  const waiting = [{ node: focus, left: 0, width: 1 }];

  for (let node = focus.parent; node; node = node.parent)
    boxes.unshift({ node, left: 0, width: 1, isCaller: true });
  while (waiting.length) {
    const box = waiting.pop();
    let left = box.left;

    boxes.push(box);
    waiting.push(
      ...[...box.node.children.values()]
        .sort((a, b) => b.bytes - a.bytes)
        .map((node) => {
          const width = node.bytes / focus.bytes;

          left += width;
          return { node, left: left - width, width };
        })
        .filter(({ width }) => width >= MIN_SHARE)
        .reverse(),
    );
  }
  return boxes;
}

// "a.b.Class.method(File.java:1)" keeps its class and method when there is little room.
const shortName = ({ name, isClass }) =>
  isClass ? name : name.replace(/^(?:[a-z_][\w]*\.)+(?=[A-Z])/, "");
const tintOf = ({ name, isClass }) =>
  isClass
    ? "class"
    : `tint${[...name].reduce((sum, letter) => sum + letter.codePointAt(0), 0) % TINTS}`;

// Up and down lead to the caller and the largest callee, left and right to the neighbours.
function neighbour(boxes, from, key) {
  const level = boxes.filter(({ node }) => node.depth === from.node.depth);

  return {
    ArrowUp: boxes.find(({ node }) => node === from.node.parent),
    ArrowDown: boxes.find(({ node }) => node.parent === from.node),
    ArrowLeft: level[level.indexOf(from) - 1],
    ArrowRight: level[level.indexOf(from) + 1],
  }[key];
}

export function flameGraph({ report: { summary } }) {
  const { sites, caveats, unsampled } = summary?.allocations ?? {};

  if (!sites) return null;
  const root = treeOf(sites);
  const [graph, reading] = [html("div.flames"), html("p.reading")];
  const describe = (node) =>
    `${size(node.bytes)}, ${shareOf(node.bytes, root.bytes)}: ${node.name}`;

  function show(focus) {
    const boxes = layOut(focus);

    for (const box of boxes) {
      const { node, left, width, isCaller } = box;
      const read = () => fill(reading, describe(node));

      box.button = element(
        `button.${tintOf(node)}${isCaller ? ".caller" : ""}`,
        {
          type: "button",
          title: describe(node),
          tabindex: node === focus ? 0 : -1,
          style: {
            left: percentage(left),
            width: percentage(width),
            top: `${node.depth * ROW_EM}em`,
          },
          onclick: () => show(node).focus(),
          onmouseenter: read,
          onfocus: read,
          onkeydown: (event) => {
            if (!event.key.startsWith("Arrow")) return;
            event.preventDefault();
            event.stopPropagation();
            neighbour(boxes, box, event.key)?.button.focus();
          },
        },
        width > 0.5 ? node.name : shortName(node),
      );
    }
    const deepest = boxes.reduce((most, { node }) => Math.max(most, node.depth), 0);

    graph.style.height = `${(deepest + 1) * ROW_EM}em`;
    fill(
      graph,
      boxes.map((box) => box.button),
    );
    fill(reading, describe(focus));
    return boxes.find(({ node }) => node === focus).button;
  }

  if (root.bytes) show(root);
  return section(
    "flame-graph",
    "Allocations by stack, in the whole log",
    hint(
      root.bytes
        ? "Callers are above, and the class is at the bottom. " +
            "Click a frame to widen it, or use the arrow keys and Enter."
        : "No allocation was sampled.",
    ),
    reading,
    graph,
    unsampled > 0 && hint(`No sample stands for another ${size(unsampled)}.`),
    caveats.map((caveat) => hint(caveat)),
  );
}
