// Builds elements. Strings become text nodes, and never markup.

const present = (children) => children.flat(Infinity).filter((child) => child);

// `tag` may have an id and classes, as in "p#intro.hint". In `attributes`, "onclick" and the like
// are listeners, and `style` is an object.
export function element(tag, attributes, ...children) {
  const [head, ...classes] = tag.split(".");
  const [name, id] = head.split("#");
  const node = document.createElement(name);
  const { style, ...others } = attributes;

  if (id) node.id = id;
  if (classes.length) node.className = classes.join(" ");
  Object.assign(node.style, style);
  for (const [key, value] of Object.entries(others)) {
    if (key.startsWith("on")) node.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== false) node.setAttribute(key, value);
  }
  node.append(...present(children));
  return node;
}

export const html = (tag, ...children) => element(tag, {}, children);
export const hint = (...children) => html("p.hint", children);
export const fill = (node, ...children) => node.replaceChildren(...present(children));

export const section = (id, title, ...children) =>
  html(`section#${id}`, html("h2", title), children);

export const folded = (title, ...children) => html("details", html("summary", title), children);

export const button = (label, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, label);

// Text that keeps its lines, and that the keyboard can scroll.
export const preformatted = (text) => element("pre", { tabindex: 0 }, text);

// Each column is [head, classes]. A column of class "minor" is left out in a narrow window.
export function table(columns, rows) {
  const line = (tag, cells) =>
    html(
      "tr",
      cells.map((cell, i) => element(tag, { class: columns[i][1] }, cell)),
    );

  return html(
    "div.scroller",
    html(
      "table",
      html(
        "thead",
        line(
          "th",
          columns.map(([head]) => head),
        ),
      ),
      html(
        "tbody",
        rows.map((cells) => line("td", cells)),
      ),
    ),
  );
}

// Pairs of a name and a value. Those with no value are left out.
export const facts = (pairs) =>
  html(
    "dl",
    pairs
      .filter(([, value]) => value)
      .map(([name, value]) => html("div", html("dt", name), html("dd", value))),
  );

export const percentage = (fraction) => `${100 * Math.min(Math.max(fraction || 0, 0), 1)}%`;

export const bar = (fraction, colour = "running") =>
  element(`div.bar.${colour}`, { style: { width: percentage(fraction) } });

export const swatch = (colour, words) => html("span", html(`i.swatch.${colour}`), words);

// One choice among several, as a row of buttons. Each is [value, label].
export function choice(label, options, chosen, onChoose) {
  const group = element("div.choice", { role: "group", "aria-label": label });

  for (const [value, words] of options) {
    group.append(
      button(
        words,
        ({ target }) => {
          for (const other of group.children) other.setAttribute("aria-pressed", other === target);
          onChoose(value);
        },
        { "aria-pressed": String(value === chosen) },
      ),
    );
  }
  return group;
}
