// Small pieces that the answer and the panel share.

import { html } from "./dom.js";
import { GLYPHS, inWords, marked, nameOf } from "./words.js";

const PAGE = 40;

export const section = (title, ...content) => html("section", {}, html("h3", {}, title), content);
export const muted = (...content) => html("p", { class: "muted" }, content);
export const flow = (...content) => html("div", { class: "flow" }, content);
export const badge = (status) => html("span", { class: `badge ${status}` }, marked(status));
export const joined = (items, word) => items.map((item, index) => [index > 0 && word, item]);

/** `key` lets the focus return to it after the page is drawn again. */
export function button(label, onclick, attributes = {}) {
  return html("button", { onclick, "data-key": label, ...attributes }, label);
}

/** Any text or figure, as a way to the proof and the results of a node. */
export function link(id, content, { actions }) {
  const attributes = { class: "link", title: id, "data-key": id };
  return html("button", { ...attributes, onclick: () => actions.select(id) }, content);
}

export function nameLink(id, context) {
  const node = context.nodes.get(id);
  return link(id, node ? nameOf(node) : id, context);
}

/** The node's name, behind the glyph of its status. */
export function nodeLink(id, context) {
  const node = context.nodes.get(id);
  if (!node) return link(id, id, context);
  const glyph = { class: `glyph ${node.status}`, role: "img", "aria-label": inWords(node.status) };
  return link(id, [html("span", glyph, GLYPHS[node.status]), nameOf(node)], context);
}

/** The statement of a node, unless its name says it already. */
export function statementOf(id, { nodes }) {
  const node = nodes.get(id);
  return node && !nameOf(node).includes(node.label) && node.label !== id && node.label;
}

/** The items that are shown of the list `key`, and a button for more if there are any. */
export function paged(key, items, { view, actions }, page = PAGE) {
  const shown = items.slice(0, page * (view.pages.get(key) ?? 1));
  const left = items.length - shown.length;
  const label = `Show ${Math.min(left, page)} more${left > page ? ` of ${left.toLocaleString()}` : ""}`;
  const more = { class: "more", "data-key": `more ${key}` };
  return [shown, left > 0 && button(label, () => actions.showMore(key), more)];
}

export function rows(key, items, rowOf, context, page) {
  const [shown, more] = paged(key, items, context, page);
  const item = (each) => html("li", {}, rowOf(each));
  return [html("ul", { class: "rows" }, shown.map(item)), more];
}

/** A button that supposes something. A report, and the past, have none. */
export function whatIf(label, premise, request, { view, actions, isLive }) {
  const key = { "data-key": `what if ${premise}` };
  return isLive && !view.time && button(label, () => actions.suppose(premise, request), key);
}

/** Supposes each outcome that a test could have. `result` says what is tested, and how deep. */
export function whatIfTested(name, result, context) {
  const outcomes = context.nodes.get(result.node_id)?.outcomes;
  const choices = outcomes?.map((outcome) => [`gives ${outcome}`, { outcome }]) ?? [
    ["passes", { success: 1 }],
    ["fails", { success: 0 }],
  ];
  const buttons = choices.map(([verb, outcome]) =>
    whatIf(`it ${verb}`, `${name} ${verb}`, { results: [{ ...result, ...outcome }] }, context),
  );
  return buttons[0] && flow("What if", buttons);
}

export function whatIfMeasured(name, result, { view, actions, isLive }) {
  if (!isLive || view.time) return null;
  const input = html("input", {
    type: "number",
    step: "any",
    required: true,
    "aria-label": "A value to suppose",
  });
  const onsubmit = (event) => {
    event.preventDefault();
    const value = input.valueAsNumber;
    actions.suppose(`${name} measures ${value}`, { results: [{ ...result, value }] });
  };
  return html(
    "form",
    { class: "flow", onsubmit },
    "What if it measures",
    input,
    html("button", {}, "Suppose"),
  );
}
