// Small pieces that the panel's pages share.

import { html } from "./dom.js";
import { GLYPHS, inWords, marked } from "./words.js";

const LONGEST_LIST = 60;

export const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);
export const muted = (...content) => html("p", { class: "muted" }, content);
export const badge = (status) => html("span", { class: `badge ${status}` }, marked(status));

/** `key` lets the focus return to it after the panel is drawn again. */
export function button(label, onclick, attributes = {}) {
  return html("button", { onclick, "data-key": label, ...attributes }, label);
}

export function nodeLink(id, { nodes, actions }) {
  const status = nodes.get(id)?.status;
  const glyph =
    status &&
    html("span", { class: status, role: "img", "aria-label": inWords(status) }, GLYPHS[status]);
  return html(
    "button",
    { class: "link", "data-key": id, onclick: () => actions.select(id) },
    glyph,
    id,
  );
}

export function rows(items, rowOf, total = items.length) {
  const shown = items.slice(0, LONGEST_LIST);
  return [
    html(
      "ul",
      { class: "rows" },
      shown.map((item) => html("li", {}, rowOf(item))),
    ),
    total > shown.length && muted(`and ${(total - shown.length).toLocaleString()} more`),
  ];
}
