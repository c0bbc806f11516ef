// The answer to "is it better": the best over time, and the chain of changes that led there.

import { chart, mark, steps } from "./chart.js";
import { svg } from "./dom.js";
import { link, muted, nameLink, section } from "./parts.js";
import { bars, table } from "./tables.js";
import { amount, counted, inWords, number } from "./words.js";

const VERDICTS = {
  keep: { shape: "best", words: "● kept" },
  discard: { shape: "plain", words: "○ discarded" },
  measure_again: { shape: "beyond", words: "△ to be measured again" },
  reject: { shape: "failed", words: "✗ rejected" },
};

export function baselineView({ baseline: tried, goal }, context) {
  const { metric, best, baseline } = goal;
  const within = goal.constraints?.map((limit) => ` Within ${limit}.`);
  const noise = tried.noise && ` One measurement varies by about ${+tried.noise.toPrecision(2)}.`;
  const start = baseline.value !== null && [
    "The baseline is ",
    link(baseline.node_id, amount(baseline.value, metric), context),
    ". ",
  ];
  return {
    headline: best ? headline(best, metric, context) : "No best yet",
    remarks: muted(
      start,
      `Kept ${tried.chain.length} of ${counted(tried.changes.length, "change")}.`,
      noise,
      within,
    ),
    figures: [
      baseline.value !== null &&
        tried.changes.length > 0 &&
        section("The best over time", overTime(tried, goal, context)),
      tried.chain.length > 0 && section("The chain of gains", gains(tried, goal, context)),
      tried.changes.length > 0 && section("Every change", changes(tried, goal, context)),
    ],
  };
}

function headline({ node_id: id, value, gain, gain_percent: share }, metric, context) {
  const lead = share === undefined ? amount(gain, metric) : `${share}%`;
  return [
    link(id, `${metric.name} ${amount(value, metric)}`, context),
    gain ? `, ${lead} better than the baseline` : ": nothing beats the baseline yet",
  ];
}

function overTime({ changes, chain, rounds, noise }, { metric, baseline }, { actions }) {
  const points = [{ ...baseline, statement: "the baseline", verdict: "keep" }, ...changes];
  const led = points.flatMap((each, at) =>
    !at || chain.includes(each.node_id) ? [[at, each.value]] : [],
  );
  const measured = [...points.flatMap((each) => each.value ?? []), ...rounds.flat()];
  const floor = measured.some((value) => value < 0) ? -Infinity : 0;
  const around = (value) => (noise ? [Math.max(floor, value - noise), value + noise] : []);
  const values = [...measured, ...led.flatMap(([, value]) => around(value))];
  const used = Object.entries(VERDICTS).filter(([name]) =>
    points.some((each) => each.verdict === name),
  );
  const axes = {
    x: {
      title: "changes, in order",
      values: [0, changes.length],
      isLinear: true,
      ticks: [
        [0, "baseline"],
        [changes.length, String(changes.length)],
      ],
    },
    y: {
      title: `${metric.name}: ${metric.direction === "min" ? "lower" : "higher"} is better`,
      values,
    },
    legend: [...used.map(([, { words }]) => words), noise && "– one measurement   ▒ the noise"],
  };
  const draw = (x, y) => [
    noise &&
      led.map(([at, value], index) => {
        const edges = around(value).map(y);
        const width = x(led[index + 1]?.[0] ?? changes.length) - x(at);
        return svg("rect", {
          class: "band",
          x: x(at),
          y: Math.min(...edges),
          width,
          height: Math.abs(edges[0] - edges[1]),
        });
      }),
    steps(
      led.map(([at, value]) => [x(at), y(value)]),
      x(changes.length),
    ),
    points.map(({ node_id: id, statement, verdict, value }, at) => {
      const choose = () => actions.select(id);
      const height = value === undefined ? y.aboveAll : y(value);
      return [
        noise && rounds[at].map((each) => mark("round", x(at), y(each), number(each), choose)),
        mark(VERDICTS[verdict].shape, x(at), height, `${statement}: ${inWords(verdict)}`, choose),
      ];
    }),
  ];
  return chart(`${metric.name} after each change`, axes, draw);
}

function gains({ changes, chain }, { metric, best }, context) {
  const bar = ({ node_id: id, gain = 0 }) => ({
    label: nameLink(id, context),
    share: Math.min(1, Math.max(0, gain / best.gain)),
    figure: link(id, amount(gain, metric), context),
  });
  return bars(changes.filter((each) => chain.includes(each.node_id)).map(bar));
}

function changes({ changes }, { node_id: key, metric }, context) {
  const figure = (heading, name) => ({
    heading,
    kind: "numeric",
    value: (each) => each[name],
    cell: (each) => name in each && link(each.node_id, number(each[name]), context),
  });
  const columns = [
    { heading: "Change", kind: "wraps", cell: (each) => nameLink(each.node_id, context) },
    {
      heading: "Verdict",
      kind: "wraps",
      value: (each) => each.verdict,
      cell: ({ verdict, why }) => [VERDICTS[verdict].words, why && muted(why)],
      cellClass: ({ verdict }) =>
        (verdict === "keep" && "for") || (verdict === "reject" && "against"),
    },
    figure(metric.name, "value"),
    figure("Gain", "gain"),
  ];
  return table(`Changes for ${key}`, columns, changes, context);
}
