// The best result so far against experiments, for one search goal.

import { svg } from "./dom.js";
import { muted, nodeLink } from "./parts.js";
import { counted, rounded } from "./words.js";

const PLOT = { left: 48, right: 340, top: 12, bottom: 124 };

export function searchProgress(search, context) {
  const { metric, experiments, budget, points } = search;
  const best = points.findLast((point) => point.is_best);
  const spent = counted(experiments, "experiment") + (budget ? ` of ${budget}` : "");
  if (!best) return muted(`No best yet, after ${spent}.`);
  const summary = `${metric.direction === "min" ? "Lowest" : "Highest"} ${metric.name} ${rounded(best.value)}, after ${spent}`;
  return [chart(search, summary, context.actions), muted(summary), nodeLink(best.node_id, context)];
}

function chart({ metric: { target }, experiments, points }, summary, actions) {
  const values = [...points.map((point) => point.value), ...(target === null ? [] : [target])];
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const x = (experiment) => PLOT.left + ((PLOT.right - PLOT.left) * experiment) / experiments;
  const y = (value) =>
    PLOT.bottom - (PLOT.bottom - PLOT.top) * (high > low ? (value - low) / (high - low) : 0.5);
  const level = (value, kind) =>
    svg("path", { class: kind, d: `M${PLOT.left} ${y(value)}H${PLOT.right}` });
  const label = (text, left, top, anchor = "end") =>
    svg("text", { x: left, y: top, "text-anchor": anchor }, text);
  const steps = points
    .filter((point) => point.is_best)
    .map(({ experiment, value }, index) =>
      index ? `H${x(experiment)}V${y(value)}` : `M${x(experiment)} ${y(value)}`,
    );
  const dot = ({ experiment, value, node_id: id, is_best: isBest }) =>
    svg(
      "circle",
      {
        class: isBest ? "best" : "",
        cx: x(experiment),
        cy: y(value),
        r: isBest ? 4 : 3,
        onclick: () => actions.select(id),
      },
      svg("title", {}, `${id}: ${rounded(value)}`),
    );
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 350 148", role: "img", "aria-label": summary },
    [low, (low + high) / 2, high].map((value) => [
      level(value, "grid"),
      label(rounded(value), PLOT.left - 6, y(value) + 4),
    ]),
    target !== null && [
      level(target, "target"),
      label("target", PLOT.left + 2, y(target) - 3, "start"),
    ],
    svg("path", { class: "steps", d: `${steps.join("")}H${PLOT.right}` }),
    points.map(dot),
    label("0", PLOT.left, 144, "start"),
    label("experiments", (PLOT.left + PLOT.right) / 2, 144, "middle"),
    label(String(experiments), PLOT.right, 144),
  );
}
