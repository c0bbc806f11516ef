// Axes, and the marks that are drawn on them. What a chart shows is in a table or a list beside it too.

import { byId, html, svg } from "./dom.js";

const HEIGHT = 190;
const MARGIN = { left: 54, right: 14, top: 24, bottom: 34 };
const WIDEST = 760;
const PADDING = 56;
// Values that span this factor are drawn on a log scale.
const WIDE = 50;
const tick = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 })
  .format;

/**
 * `x` and `y` each have a `title`, and the `values` that must fit. `draw` gets the two scales, and
 * returns the marks. `legend` has a symbol and its meaning for each kind of mark.
 */
export function chart(summary, { x, y, legend = [], roomForLabels = 0 }, draw) {
  const width = Math.min(WIDEST, Math.max(280, byId("main").clientWidth - PADDING));
  const [right, bottom] = [width - MARGIN.right - roomForLabels, HEIGHT - MARGIN.bottom];
  const [across, up] = [scale(x, MARGIN.left + 8, right), scale(y, bottom - 6, MARGIN.top)];
  const grid = (value) => [
    svg("path", { class: "grid", d: `M${MARGIN.left} ${up(value)}H${right}` }),
    label((y.format ?? tick)(value), MARGIN.left - 6, up(value) + 4, "end"),
  ];
  const ends =
    x.ticks ?? across.ticks.map((value) => [value, tick(value)]).filter((_, i) => i !== 1);
  const picture = svg(
    "svg",
    {
      class: "chart",
      viewBox: `0 0 ${width} ${HEIGHT}`,
      width,
      role: "img",
      "aria-label": summary,
    },
    up.ticks.map(grid),
    ends.map(([value, text], i) => label(text, across(value), bottom + 14, i ? "end" : "start")),
    label(x.title, (MARGIN.left + right) / 2, HEIGHT - 4, "middle"),
    draw(across, up),
  );
  const title = [y.title, up.isLog && ", on a log scale", ". "];
  const keys = legend.filter(Boolean).join("   ");
  return html("figure", {}, picture, html("figcaption", { class: "muted" }, title, keys));
}

function scale({ values, isLinear }, from, to) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const isLog = !isLinear && low > 0 && high > WIDE * low;
  const bend = isLog ? Math.log : (value) => value;
  const span = bend(high) - bend(low);
  const place = (value) => from + (to - from) * (span ? (bend(value) - bend(low)) / span : 0.5);
  const middle = isLog ? Math.sqrt(low * high) : (low + high) / 2;
  return Object.assign(place, {
    isLog,
    ticks: span ? [low, middle, high] : [low],
    aboveAll: to - 16,
  });
}

export const label = (text, x, y, anchor = "start", kind = undefined) =>
  svg("text", { x, y, "text-anchor": anchor, class: kind }, text);

export const line = (kind, points) => svg("path", { class: kind, d: `M${points.join("L")}` });

/** A line that holds each level until the next point, and then until `end`. */
export function steps(points, end) {
  const [first, ...rest] = points;
  const moves = rest.map(([x, y]) => `H${x}V${y}`).join("");
  return first && svg("path", { class: "steps", d: `M${first}${moves}H${end}` });
}

const SHAPES = {
  best: "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0",
  plain: "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0",
  round: "m-4 0h8",
  beyond: "m0 -4.5l4.5 8h-9z",
  failed: "m-4 -4l8 8m0 -8l-8 8",
};

export function mark(kind, x, y, title, onclick) {
  return svg(
    "path",
    { class: `mark ${kind}`, d: `M${x} ${y}${SHAPES[kind]}`, onclick },
    svg("title", {}, title),
  );
}
