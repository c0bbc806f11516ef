// The answer to "what breaks it": the cause, and the runs that show it.

import { chart, label } from "./chart.js";
import { html, svg } from "./dom.js";
import { joined, link, muted, nameLink, section, statementOf } from "./parts.js";
import { bars, table } from "./tables.js";
import { counted, number, percent } from "./words.js";

const VERDICTS = { passed: "✓ worked", short: "✓ ran", failed: "✗ failed", contested: "? both" };

/** The causes that are deduced, or so likely that they meet the goal. */
export function establishedIn({ causes: { causes }, goal }) {
  const deduced = causes.filter(({ support }) => support === "minimal" || support === "deduced");
  return deduced.length || !goal?.met ? deduced : causes.slice(0, 1);
}

export function causesView(card, context) {
  const { causes: found, goal } = card;
  const established = establishedIn(card);
  const members = new Set(established.flatMap((cause) => cause.member_ids));
  const others = found.causes.filter((cause) => !established.includes(cause));
  return {
    subject: "Why some runs fail",
    headline: headline(established, context),
    remarks: [
      [...members].map((id) => html("p", {}, statementOf(id, context))),
      muted(goal?.note ?? (established.length > 0 && `Deduced. ${found.causes_assume}`)),
      found.not_monotone?.map((text) => html("p", { class: "alert" }, text)),
    ],
    figures: [
      found.histories?.map((history) => alongHistory(history, context)),
      others.length > 0 &&
        !(found.histories?.length && established.length) &&
        candidates(others, established, context),
      found.runs.length > 0 && section("The runs", runs(found, members, goal?.node_id, context)),
    ],
  };
}

function named({ member_ids: ids }, context) {
  if (!ids.length) return "none: it is just as flaky without any of these";
  return [
    joined(
      ids.map((id) => nameLink(id, context)),
      " and ",
    ),
    ids.length > 1 && " together",
  ];
}

function headline(causes, context) {
  if (!causes.length) return "No cause is established";
  const [{ support, probability }] = causes;
  const lead =
    support === "odds" ? `${percent(Math.floor(probability * 100) / 100)} likely` : "Caused by";
  return [
    `${lead}: `,
    joined(
      causes.map((cause) => named(cause, context)),
      "; or by ",
    ),
  ];
}

function candidates(causes, established, context) {
  const title = established.length ? "Other possibilities" : "What it may be";
  if (causes[0].probability === undefined) {
    const row = (cause) =>
      html(
        "p",
        {},
        named(cause, context),
        ` fits ${counted(cause.explains, "failure")}, but is not shown.`,
      );
    return section(title, causes.map(row));
  }
  const bar = (cause) => ({
    label: named(cause, context),
    share: cause.probability,
    figure: percent(cause.probability),
  });
  return section(title, bars(causes.map(bar)));
}

function alongHistory({ question, odds }, { actions }) {
  const short = (id) => id.replace(`${question}=`, "").slice(0, 10);
  const last = odds.length - 1;
  const [leader, top] = odds.reduce((best, each) => (each[1] > best[1] ? each : best));
  const axes = {
    x: {
      title: "oldest first",
      values: [-0.5, last + 0.5],
      ticks: [
        [-0.5, short(odds[0][0])],
        [last + 0.5, short(odds[last][0])],
      ],
    },
    y: { title: "The chance that each is the first bad one", values: [0, 1], format: percent },
  };
  const draw = (x, y) =>
    odds.map(([id, chance], index) => {
      const [width, height] = [Math.max(1.5, (x(1) - x(0)) * 0.8), Math.max(1, y(0) - y(chance))];
      const box = { class: "column", x: x(index) - width / 2, y: y(0) - height, width, height };
      const isLeft = index < last / 2;
      const name = `${short(id)}: ${percent(top)}`;
      return [
        svg(
          "rect",
          { ...box, onclick: () => actions.select(id) },
          svg("title", {}, `${id}: ${percent(chance)}`),
        ),
        id === leader &&
          label(
            name,
            x(index) + (isLeft ? 1 : -1) * (width / 2 + 4),
            box.y + 9,
            isLeft ? "start" : "end",
          ),
      ];
    });
  return section(
    `The odds along “${question}”`,
    chart(`${leader} leads, at ${percent(top)}`, axes, draw),
  );
}

function runs({ questions, settings, runs }, members, key, context) {
  const values = new Map(settings);
  const outcome = (run) =>
    run.runs > 1
      ? `${run.failures ? "✗" : "✓"} ${run.failures} of ${run.runs} failed`
      : (VERDICTS[run.verdict] ?? (run.failures ? VERDICTS.failed : VERDICTS.passed));
  const hasFailed = (run) => run.failures > 0 || run.verdict === "failed";
  const setting = (question, index) => ({
    heading: question,
    isDeciding: runs.some((run) => members.has(run.answers[index])),
    value: (run) => values.get(run.answers[index]),
    cell: ({ answers: { [index]: id } }) => id && [members.has(id) && "◆ ", number(values.get(id))],
    cellClass: (run) => members.has(run.answers[index]) && "deciding",
  });
  const columns = [
    {
      heading: "Run",
      cell: (run) => [nameLink(run.node_id, context), run.shows_need && " ★"],
    },
    {
      heading: "Result",
      value: (run) => -hasFailed(run),
      cell: (run) => link(run.node_id, outcome(run), context),
      cellClass: (run) => (hasFailed(run) ? "against" : "for"),
    },
    ...questions.map(setting).sort((a, b) => b.isDeciding - a.isDeciding),
  ];
  const hasStars = runs.some((run) => run.shows_need);
  return [
    table(`Runs of ${key ?? "the diagnosis"}`, columns, runs, context, { order: [1, false] }),
    members.size > 0 &&
      muted(
        "◆ is part of the cause.",
        hasStars && " ★ failed, and worked with just one ◆ changed.",
      ),
  ];
}
