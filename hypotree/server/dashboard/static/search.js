// The answer to "which is best": the best or the front, what mattered, and every result.

import { chart, label, line, mark, steps } from "./chart.js";
import { html } from "./dom.js";
import { flow, link, muted, nameLink, section } from "./parts.js";
import { bars, table } from "./tables.js";
import { amount, counted, inWords, number, percent } from "./words.js";

const LIKELY = 0.7;

export const metricsOf = (goal) =>
  goal.objectives ?? [
    goal.metric ?? { name: "success", direction: "max", target: goal.target_metric },
  ];

export function searchView({ search, goal, next }, context) {
  const { rows = [], effects, sureness } = search;
  const metrics = metricsOf(goal);
  const spent = goal.budget
    ? `${counted(goal.experiments, "experiment")}, with a budget of ${goal.budget}`
    : counted(goal.experiments ?? rows.length, "experiment");
  const target = metrics[0].target ?? null;
  const doubt = sureness ?? (!next?.is_over && "a better one may exist");
  const best = goal.best && rows.find((row) => row.best);
  return {
    headline: headline(goal, metrics, context),
    remarks: [
      best && settings(best, search, context),
      muted(
        `After ${spent}.`,
        target !== null && ` The target is ${amount(target, metrics[0])}.`,
        goal.constraints?.map((limit) => ` Within ${limit}.`),
        best?.results > 1 && ` This is the mean of ${best.results} results.`,
        goal.best && !goal.met && doubt && ` ${capital(doubt)}.`,
      ),
    ],
    figures: rows.length > 0 && [
      goal.front && section("The front", front(search, metrics, context)),
      effects && section(`How much each setting matters to ${effects.metric}`, mattered(effects)),
      !goal.front && section("The best so far", overTime(search, metrics[0], context)),
      section("Every result", results(search, goal, context)),
    ],
  };
}

const capital = (text) => text[0].toUpperCase() + text.slice(1);
const better = ({ name, direction }) =>
  `${name}: ${direction === "min" ? "lower" : "higher"} is better`;
const valueIn = (search, metric) => (row) => row[search.metrics?.[metric.name]] ?? null;

function headline({ best, front, more_on_front: more = 0 }, [metric, ...others], context) {
  if (front?.length) {
    const names = [metric, ...others].map((each) => each.name).join(" and ");
    return `${counted(front.length + more, "result")} that none beats on ${names}`;
  }
  if (!best) return "No best yet";
  return ["Best: ", link(best.node_id, `${metric.name} ${amount(best.value, metric)}`, context)];
}

function settings(row, search, context) {
  const chips = Object.entries(search.settings ?? {})
    .filter(([, column]) => row[column] !== null)
    .map(([name, column]) =>
      html("span", { class: "chip" }, `${name} `, html("strong", {}, number(row[column]))),
    );
  return flow(chips.length ? chips : nameLink(row.node_id, context));
}

function mattered({ questions = [], note, runs }) {
  const bar = ({ name, share = 0, interval, clear, answers = [] }) => {
    const best = answers.find((each) => !each.breaks && each.chance_best >= LIKELY);
    return {
      label: html("strong", {}, name),
      note: clear
        ? best && `${number(best.answer)} is ${percent(best.chance_best)} likely best`
        : "no clear effect",
      figure: interval ? percent(share || Number.MIN_VALUE) : "–",
      isFaint: !clear,
      share,
      interval,
    };
  };
  const method = `Each one's share of the variation, estimated from ${counted(runs, "configuration")}. The thin line is the likely range.`;
  return [questions.length > 0 && bars(questions.map(bar)), muted(note ?? method)];
}

function shapeOf(row, isBest) {
  if (row.status === "INVALIDATED" || row.status === "PRUNED") return "failed";
  return row.breaks ? "beyond" : isBest ? "best" : "plain";
}

function legendOf(shapes, best) {
  const words = {
    best: `● ${best}`,
    plain: "○ other",
    beyond: "△ breaks a limit",
    failed: "✗ failed",
  };
  return Object.keys(words).map((shape) => shapes.includes(shape) && words[shape]);
}

function overTime(search, metric, { actions }) {
  const { rows } = search;
  const [valueOf, records] = [valueIn(search, metric), new Set(search.records)];
  const values = [...rows.flatMap((row) => valueOf(row) ?? []), ...[metric.target ?? []].flat()];
  const shapes = rows.map((row) => shapeOf(row, records.has(row.node_id)));
  const axes = {
    x: { title: "in the order tried", values: [1, rows.length], isLinear: true },
    y: { title: better(metric), values: values.length ? values : [0] },
    legend: legendOf(shapes, "a new best"),
  };
  const draw = (x, y) => [
    typeof metric.target === "number" && [
      line(
        "target",
        [1, rows.length].map((at) => [x(at), y(metric.target)]),
      ),
      label("target", x(1), y(metric.target) - 4),
    ],
    steps(
      rows.flatMap((row, at) => (records.has(row.node_id) ? [[x(at + 1), y(valueOf(row))]] : [])),
      x(rows.length),
    ),
    rows.map((row, at) => {
      const [value, choose] = [valueOf(row), () => actions.select(row.node_id)];
      if (value === null)
        return (
          shapes[at] === "failed" &&
          mark("failed", x(at + 1), y.aboveAll, `${row.node_id}: failed`, choose)
        );
      return mark(shapes[at], x(at + 1), y(value), `${row.node_id}: ${number(value)}`, choose);
    }),
  ];
  return chart(`${metric.name} of each result`, axes, draw);
}

function front(search, [first, second, ...others], { actions }) {
  const [across, up] = [first, second].map((metric) => valueIn(search, metric));
  const rows = search.rows.filter((row) => across(row) !== null && up(row) !== null);
  if (!rows.length) return muted("No result has every objective yet.");
  const shapes = rows.map((row) => shapeOf(row, row.best));
  const axes = {
    x: { title: better(first), values: rows.map(across) },
    y: { title: better(second), values: rows.map(up) },
    legend: legendOf(shapes, "on the front"),
  };
  const unbeaten = rows.filter((row) => row.best).sort((a, b) => across(a) - across(b));
  const draw = (x, y) => [
    !others.length &&
      unbeaten.length > 1 &&
      line(
        "steps",
        unbeaten.map((row) => [x(across(row)), y(up(row))]),
      ),
    rows.map((row, at) =>
      mark(shapes[at], x(across(row)), y(up(row)), row.node_id, () => actions.select(row.node_id)),
    ),
  ];
  return chart(`${second.name} against ${first.name}`, axes, draw);
}

function results(search, goal, context) {
  const column = (key, cell) => ({
    heading: key,
    kind: search.rows.some((row) => typeof row[key] === "number") ? "numeric" : undefined,
    value: (row) => row[key],
    cell: (row) => row[key] !== null && cell(row, number(row[key])),
  });
  const measured = (key) => column(key, (row, text) => link(row.node_id, text, context));
  const metrics = metricsOf(goal);
  const own = metrics.flatMap(({ name }) => search.metrics?.[name] ?? []);
  const standing = (row) => {
    if (row.best) return goal.front ? "★ front" : "★ best";
    if (row.breaks) return `△ breaks ${row.breaks}`;
    return row.verdict !== "measured" && inWords(row.verdict ?? "");
  };
  const repeats = ({ results }) => results > 1 && muted(`${results} results`);
  const columns = [
    { heading: "Run", cell: (row) => nameLink(row.node_id, context) },
    ...own.map(measured),
    { heading: "", kind: "wraps", cell: (row) => [standing(row), repeats(row)] },
    ...Object.values(search.settings ?? {}).map((key) => column(key, (_, text) => text)),
    ...Object.values(search.metrics ?? {})
      .filter((key) => !own.includes(key))
      .map(measured),
  ];
  const look = {
    order: own.length ? [1, metrics[0].direction === "max"] : undefined,
    rowClass: (row) => row.best && "winner",
  };
  return table(`Results of ${goal.node_id}`, columns, search.rows, context, look);
}
