// The chosen range of time, and the controls that change it.
import { button, element, html } from "../dom.js";
import { pan, showWhole, zoom } from "../navigation.js";
import { parseMoment, stamp } from "../time.js";
import { go, view } from "../view.js";

export class RangeBar {
  constructor() {
    const field = (name) =>
      element(`input#${name}`, {
        "aria-label": name,
        autocomplete: "off",
        spellcheck: "false",
        size: 21,
        onchange: () => this.apply(),
        oninput: ({ target }) => target.setCustomValidity(""),
      });

    this.fields = [field("from"), field("to")];
    this.zone = element(
      "select#zone",
      {
        "aria-label": "Time zone",
        autocomplete: "off",
        onchange: () => go({ zone: this.zone.value }),
      },
      element("option", { value: "utc" }, "UTC"),
      element("option", { value: "local" }, "local"),
    );
    this.whole = button("Whole log", showWhole, { id: "whole" });
    this.node = element(
      "nav#range",
      { "aria-label": "Range of time" },
      html("span", this.fields[0], "to", this.fields[1]),
      this.zone,
      html(
        "span",
        button("‹", () => pan(-1), { "aria-label": "Earlier", title: "Earlier" }),
        button("›", () => pan(1), { "aria-label": "Later", title: "Later" }),
        button("+", () => zoom(0.5), { "aria-label": "Zoom in", title: "Zoom in" }),
        button("−", () => zoom(2), { "aria-label": "Zoom out", title: "Zoom out" }),
        this.whole,
      ),
    );
  }

  apply() {
    const { first, last } = view.process;
    const [from, to] = this.fields.map(({ value }) => parseMoment(value, first, last));
    const complaints = [
      [Number.isNaN(from), 0, "Give a time such as 03:12, or 2026-12-30 03:12:05."],
      [Number.isNaN(to), 1, "Give a time such as 03:12, or 2026-12-30 03:12:05."],
      [from >= last, 0, `The log ends at ${stamp(last)}.`],
      [to <= first, 1, `The log begins at ${stamp(first)}.`],
      [to <= from, 1, "The range must end after it begins."],
    ];
    const [, field, complaint] = complaints.find(([holds]) => holds) ?? [];

    if (complaint) {
      this.fields[field].setCustomValidity(complaint);
      this.fields[field].reportValidity();
    } else {
      go({ from: Math.max(from, first), to: Math.min(to, last) });
      this.show();
    }
  }

  show() {
    this.fields.forEach((field, i) => {
      field.value = stamp(i ? view.to : view.from);
      field.setCustomValidity("");
    });
    this.zone.value = view.zone;
    this.whole.setAttribute("aria-pressed", view.isWhole);
  }
}
