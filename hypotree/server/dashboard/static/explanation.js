// The answer to "why": the odds, how they moved, and each observation against each hypothesis.

import { chart, label, line } from "./chart.js";
import { html } from "./dom.js";
import { joined, link, muted, nameLink, paged, section, statementOf, whatIf } from "./parts.js";
import { bars, table } from "./tables.js";
import { percent } from "./words.js";

const MOST_LINES = 5;
const LINE_HEIGHT = 12;
const STRONG = 5;

export function explanationView({ explanation: weighed, goal }, context) {
  const { best, question, note, contradictions = [], unexplained, hinges_on: hinges } = weighed;
  const causes = best.node_ids.map((id) => nameLink(id, context));
  const needs = goal && !goal.met && +(goal.confidence * 100).toPrecision(6);
  const asked = needs ? ` The goal is not met yet: it asks for ${needs}%.` : "";
  const listed = (lead, items) =>
    items?.length > 0 && muted(`${lead}: ${items.map((each) => each.statement).join("; ")}.`);
  return {
    subject: `The question “${question}”`,
    headline: best.tied
      ? `No explanation leads: several are ${percent(best.probability)} likely`
      : [
          `${percent(best.probability, needs && goal.confidence)} likely: `,
          causes.length ? joined(causes, " and ") : "none of those listed",
          !weighed.exclusive && causes.length > 0 && ", and no other",
        ],
    remarks: [
      !best.tied && best.node_ids.map((id) => html("p", {}, statementOf(id, context))),
      muted(`This assumes that the hypotheses, priors and forecasts are right.${asked} `, note),
      contradictions.map((each) => html("p", { class: "alert" }, each.resolve_by)),
      listed("It does not explain", unexplained),
      listed("Its lead hinges on", hinges),
    ],
    figures: [
      section(`The odds of each answer to “${question}”`, odds(weighed, context)),
      moves(weighed, context),
      weighed.observations.length > 0 &&
        section("What each observation says", matrix(weighed, context)),
    ],
  };
}

function odds({ question, hypotheses, unlisted, exclusive }, context) {
  const [shown, more] = paged(`odds of ${question}`, hypotheses, context, 12);
  const items = shown.map(({ node_id: id, probability }) => ({
    label: nameLink(id, context),
    note: statementOf(id, context),
    share: probability,
    figure: link(id, percent(probability), context),
  }));
  if (unlisted)
    items.push({
      label: "none of these",
      share: unlisted,
      figure: percent(unlisted),
      isFaint: true,
    });
  return [
    bars(items),
    more,
    !exclusive && muted("Several can be true, so these need not add up to 100%."),
  ];
}

function moves({ question, hypotheses }, { view }) {
  const all = view.odds.find((each) => each.question === question)?.moves ?? [];
  const past = all
    .filter(({ time }) => !view.time || time <= view.time)
    .map(({ odds }) => new Map(odds));
  if (past.length < 2 || view.supposition) return null;
  const ids = hypotheses
    .map((each) => each.node_id)
    .filter((id) => past.at(-1).has(id))
    .slice(0, MOST_LINES);
  const last = past.length - 1;
  const axes = {
    x: {
      title: "results, in order",
      values: [0, last],
      ticks: [
        [0, "before"],
        [last, "latest"],
      ],
    },
    y: {
      title: "The chance of each answer, after each result or retraction",
      values: [0, 1],
      format: percent,
    },
    roomForLabels: 84,
  };
  const draw = (x, y) => {
    let floor = -Infinity;
    return ids.map((id, index) => {
      const points = past.flatMap((odds, step) =>
        odds.has(id) ? [[x(step), y(odds.get(id))]] : [],
      );
      const lowest = y(0) + 4 - (ids.length - 1 - index) * LINE_HEIGHT;
      floor = Math.min(lowest, Math.max(points.at(-1)[1] + 4, floor + LINE_HEIGHT));
      const name = id.replace(`${question}=`, "").slice(0, 14);
      return [
        line(`series series-${index}`, points),
        label(name, x(last) + 6, floor, "start", `series-${index}`),
      ];
    });
  };
  return section("How they moved", chart("The odds after each result", axes, draw));
}

function matrix({ question, compared, observations }, context) {
  const retract = ({ evidence_ids: ids }) =>
    whatIf(
      "What if retracted",
      `result #${ids.join(", #")} is retracted`,
      { retract: ids },
      context,
    );
  const columns = [
    {
      heading: "Observation",
      kind: "wraps",
      cell: (each) => link(each.node_id, each.statement, context),
    },
    ...compared.map((id, index) => ({
      heading: link(id, id.replace(`${question}=`, ""), context),
      kind: "centred",
      cell: ({ ratios }) => bearing(ratios[index]),
      cellClass: ({ ratios }) => (ratios[index] > 1 && "for") || (ratios[index] < 1 && "against"),
    })),
    { heading: "", cell: retract },
  ];
  return [
    table(`Observations on ${question}`, columns, observations, context),
    muted(`+ is for, − is against, and ✗ rules it out. A double sign is ${STRONG} to 1 or more.`),
  ];
}

function bearing(ratio) {
  if (ratio === 1) return "·";
  const strength = Math.max(ratio, 1 / ratio);
  const sign = ratio > 1 ? "+" : "−";
  const isCertain = ratio === 0;
  const title = isCertain ? "certain" : `${+strength.toPrecision(2)} to 1`;
  return html("span", { title }, isCertain ? "✗" : sign.repeat(strength >= STRONG ? 2 : 1));
}
