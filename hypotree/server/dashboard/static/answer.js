// The page's first view: a card for each goal, with what was found, how sure that is, and what is next.

import { baselineView } from "./baseline.js";
import { causesView, establishedIn } from "./causes.js";
import { byId, html } from "./dom.js";
import { explanationView } from "./explanation.js";
import {
  button,
  flow,
  joined,
  link,
  muted,
  nameLink,
  nodeLink,
  rows,
  section,
  statementOf,
  whatIfMeasured,
  whatIfTested,
} from "./parts.js";
import { metricsOf, searchView } from "./search.js";
import { counted, inWords, localTime, number, percent } from "./words.js";

const VIEWS = {
  explanation: explanationView,
  causes: causesView,
  baseline: baselineView,
  search: searchView,
};

export function answerPage(context) {
  const { view, nodes } = context;
  const { cards, next, more_goals: more, error, as_of: nearest } = view.shownAnswers ?? {};
  if (!cards) return muted(error ?? "Working out the answer…");
  if (!nodes.size) return howToBegin();
  const views = cards.map((card) => [card, viewOf(card, context)]);
  const own = cards.length ? { next: null } : { next };
  if (!cards.some((card) => card.causes || card.search || card.baseline || card.explanation)) {
    views.push([own, ideasView(context)]);
  }
  return [
    nearest &&
      muted(`This is the answer of ${localTime(nearest)}, the nearest earlier one in this report.`),
    cards.length > 1 && contents(views),
    views.map(([card, content], index) =>
      article({ next: !index && next, ...card }, content, context),
    ),
    more > 0 && muted(`And ${counted(more, "more goal")}, which are in the graph.`),
  ];
}

function viewOf(card, context) {
  const kind = Object.keys(VIEWS).find((name) => card[name]);
  return (VIEWS[kind] ?? plainView)(card, context);
}

/** With several cards, their headlines come first, each as a way to its card. */
function contents(views) {
  const entry = ([{ goal }, { subject, headline }], index) => {
    const go = () => byId("answer").querySelectorAll("article")[index].focus();
    const summary = html("p", {}, headline).textContent;
    return html(
      "li",
      {},
      button(goal?.statement ?? subject, go, { class: "link" }),
      muted(summary),
    );
  };
  return html(
    "nav",
    { class: "contents", "aria-label": "In brief" },
    html("ul", {}, views.map(entry)),
  );
}

function article({ goal, next }, { subject, headline, remarks, figures }, context) {
  const state = goal?.met && html("span", { class: "badge VERIFIED" }, "✓ met");
  return html(
    "article",
    { tabindex: -1 },
    html(
      "div",
      { class: "spread" },
      goal ? link(goal.node_id, goal.statement, context) : muted(subject),
      state,
    ),
    html("h2", {}, headline),
    remarks,
    next && whatIsNext(next, goal, context),
    figures,
  );
}

function whatIsNext(
  { node_ids: ids, values = {}, statement, why, result, is_over: isOver },
  goal,
  context,
) {
  if (!ids)
    return html(
      "div",
      { class: "next" },
      html("strong", {}, isOver ? "Finished" : "Next"),
      html("p", {}, why),
    );
  const settings = Object.entries(values).map(([name, value]) => `${name}=${number(value)}`);
  const subject = [...ids.map((id) => nameLink(id, context)), ...settings];
  return html(
    "div",
    { class: "next" },
    html("strong", {}, "Next, test this"),
    html(
      "p",
      {},
      joined(subject, ", "),
      statement && statementOf(ids[0], context) && `: ${statement}`,
    ),
    muted(why),
    result &&
      !goal?.objectives &&
      (goal?.metric ? whatIfMeasured : whatIfTested)(ids.join(" + "), result, context),
  );
}

function plainView({ goal }, context) {
  const links = (ids) =>
    joined(
      ids.map((id) => nameLink(id, context)),
      ", ",
    );
  if (goal.met)
    return {
      headline: goal.met_by ? ["Met by ", links(goal.met_by)] : "Met",
      remarks: goal.met_by?.slice(0, 5).map((id) => standing(id, context)),
    };
  if (goal.blocked_reason === "unreachable")
    return { headline: "Unreachable: something that it needs is ruled out or fell short" };
  const pending = goal.pending_parent_ids;
  return {
    headline: "Not met yet",
    remarks:
      pending.length > 0 &&
      flow(
        "It waits for",
        pending.slice(0, 12).map((id) => nodeLink(id, context)),
        pending.length > 12 && "…",
      ),
  };
}

function standing(id, context) {
  const reason = context.nodes.get(id)?.reason;
  return muted(
    joined([statementOf(id, context), reason && inWords(reason)].filter(Boolean), " · "),
  );
}

const GROUPS = { VERIFIED: "What holds", NEEDS_REVISION: "In doubt", INVALIDATED: "Ruled out" };

function ideasView(context) {
  const ideas = [...context.nodes.values()].filter(
    (node) => !(node.is_goal || node.outcomes || node.is_clue),
  );
  const having = (status) => ideas.filter((node) => node.status === status);
  const row = ({ id }) => [nodeLink(id, context), standing(id, context)];
  const [held, out] = [having("VERIFIED").length, having("INVALIDATED").length];
  return {
    subject: "All hypotheses",
    headline: `Of ${ideas.length === 1 ? "1 hypothesis" : `${ideas.length.toLocaleString()} hypotheses`}, ${held} verified and ${out} ruled out`,
    figures: Object.entries(GROUPS).map(
      ([status, title]) =>
        having(status).length > 0 && section(title, rows(title, having(status), row, context, 10)),
    ),
  };
}

function howToBegin() {
  const commands = ["hypotree add dns -q cause", "hypotree add disk -q cause", "hypotree next"];
  return html(
    "article",
    {},
    html("h2", {}, "Nothing is recorded yet"),
    html(
      "p",
      {},
      "Add two rival answers to a question, and ask what to test. This page follows along.",
    ),
    html("pre", {}, commands.join("\n")),
    muted("Or connect an agent with: ", html("code", {}, "hypotree init claude-code --write")),
  );
}

/** What the graph's cards say beside a status, by node: a value, odds, the best, or a cause. */
export function highlightsIn({ cards = [] }) {
  const found = new Map();
  const add = (id, fields) => found.set(id, { ...found.get(id), ...fields });
  for (const card of cards) {
    const { goal, search, baseline } = card;
    for (const { member_ids: ids } of card.causes ? establishedIn(card) : []) {
      for (const id of ids)
        add(id, { finding: ids.length > 1 ? "◆ part of the cause" : "◆ the cause", isCause: true });
    }
    for (const { node_id: id, value } of baseline ? [goal.baseline, ...baseline.changes] : []) {
      if (typeof value === "number") add(id, { finding: `${goal.metric.name} ${number(value)}` });
    }
    for (const { node_id: id, probability } of card.explanation?.hypotheses ?? []) {
      add(id, { finding: `${percent(probability)} likely` });
    }
    for (const row of search?.rows ?? []) {
      const [{ name }] = metricsOf(goal);
      const value = row[search.metrics?.[name]] ?? null;
      if (value !== null) add(row.node_id, { finding: `${name} ${number(value)}` });
    }
    for (const { node_id: id } of goal?.front ?? [goal?.best ?? []].flat())
      add(id, { isBest: true });
    for (const id of Object.values(goal?.best?.assignment ?? {})) add(id, { isInBest: true });
  }
  return found;
}
