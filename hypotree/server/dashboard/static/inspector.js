// The panel for one node: its proof and evidence, what-if, and steering.

import { html } from "./dom.js";
import {
  badge,
  button,
  flow,
  link,
  muted,
  nodeLink,
  rows,
  section,
  whatIf,
  whatIfMeasured,
  whatIfTested,
} from "./parts.js";
import { counted, inWords, localTime, marked, nameOf } from "./words.js";

const DEEPEST_INDENT = 8;

export function inspector(context) {
  const { view, nodes, actions, isLive } = context;
  const node = nodes.get(view.selected);
  const heading = html(
    "div",
    { class: "spread" },
    html("h2", {}, node?.run ? nameOf(node) : view.selected),
    button("✕", () => actions.select(null), { "aria-label": "Close" }),
  );
  if (!node)
    return [heading, muted(view.time ? "It did not exist yet." : "There is no such node.")];
  const { details } = view;
  const isPresent = isLive && !view.time;
  const statement = details?.statement ?? node.label;
  const remarks = [
    node.reason && inWords(node.reason),
    node.question && `an answer to “${node.question}”`,
    node.own_status &&
      node.own_status !== node.status &&
      `only because it is leased: by the rules it is ${inWords(node.own_status)}`,
    details?.tags,
  ];
  return [
    heading,
    (node.run || statement !== node.id) && html("p", { class: "prose" }, statement),
    html(
      "div",
      { class: "flow" },
      badge(node.status),
      muted(remarks.flat().filter(Boolean).join(" · ")),
    ),
    isPresent && controls(node, context),
    view.notice && html("p", { class: "alert", role: "status" }, view.notice),
    details?.evidence
      ? [proof(details, context), !node.is_goal && evidence(details, context)]
      : section("Why", muted(details?.error ?? "Asking the rules…")),
  ];
}

/** A goal takes no evidence, so a result is supposed on each of its inputs instead. */
function whatIfInputs(goal, context) {
  const results = context.view.scene.edges
    .filter(
      ([src, dst, type]) => dst === goal.id && type !== "SEARCH" && !context.nodes.get(src).is_goal,
    )
    .map(([src]) => ({ node_id: src, depth: context.nodes.get(src).next_depth }));
  const suppose = (verb, success) => {
    const request = { results: results.map((result) => ({ ...result, success })) };
    return whatIf(`each input ${verb}`, `each input of ${goal.id} ${verb}`, request, context);
  };
  return results.length > 0 && flow("What if", suppose("passes", 1), suppose("fails", 0));
}

function controls(node, context) {
  const { view, actions } = context;
  const result = { node_id: node.id, depth: node.next_depth };
  const hasMetric = view.answers?.cards?.some(({ goal }) => goal?.metric);
  const suppositions = node.is_goal
    ? whatIfInputs(node, context)
    : !node.is_clue && [
        whatIfTested(node.id, result, context),
        !node.outcomes && hasMetric && whatIfMeasured(node.id, result, context),
      ];
  const steer = (label, mode) => {
    const isOn = node.steering === mode;
    const title = "Steers what is tested next, and changes no belief";
    return button(label, () => actions.steer(node.id, isOn ? "normal" : mode), {
      "aria-pressed": isOn,
      title,
    });
  };
  return html(
    "div",
    { class: "spread controls" },
    suppositions,
    !view.scene.read_only &&
      html(
        "div",
        { class: "flow" },
        !node.is_goal && steer("Pin", "pinned"),
        steer("Pause", "paused"),
      ),
  );
}

export function consequences(context) {
  const { premise, changes, warnings = [], error } = context.view.supposition;
  const row = ({ node_id: id, from, to, why }) => [
    nodeLink(id, context),
    muted(`${marked(from)} → ${marked(to)} (${inWords(why)})`),
  ];
  return html(
    "section",
    { class: "consequences" },
    html(
      "div",
      { class: "spread" },
      html("h3", {}, `If ${premise}`),
      button("Clear", context.actions.stopSupposing),
    ),
    error
      ? muted(error)
      : changes.length
        ? rows("consequences", changes, row, context, 8)
        : muted("No status would change."),
    warnings.map((warning) => muted(warning)),
  );
}

function proof({ proof: lines, no_proof: excuse }, context) {
  const steps = lines?.map((line) => step(line, context));
  return section("Why", steps ? html("ol", { class: "proof" }, steps) : muted(excuse));
}

/** The sentence, with each of these names in it as a link. */
function withLinks(sentence, ids, context) {
  const others = ids.filter((id) => context.nodes.has(id)).sort((a, b) => b.length - a.length);
  if (!others.length) return sentence;
  const names = others.map((id) => id.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).join("|");
  const pieces = sentence.split(new RegExp(`(?<![\\w=+-])(${names})(?![\\w=+-])`));
  const linked = (id) => {
    const node = context.nodes.get(id);
    return link(id, node.run ? nameOf(node) : id, context);
  };
  return pieces.map((piece, index) => (index % 2 ? linked(piece) : piece));
}

function step(line, context) {
  const { depth, kind, sentence, citations, hint, ending, location, source } = line;
  const aside = citations?.join("; ") ?? hint;
  const words = withLinks(
    `${sentence}${aside ? ` (${aside})` : ""}${ending ?? ""}`,
    line.node_ids ?? [],
    context,
  );
  const rule = html(
    "details",
    { "data-key": `${location} ${sentence}` },
    html("summary", { title: "Show the rule" }, html("cite", {}, location)),
    html("pre", {}, source),
  );
  const content = [words, source && [" ", rule]];
  const item = html("li", { class: kind }, content);
  item.style.setProperty("--depth", Math.min(depth, DEEPEST_INDENT));
  return item;
}

function evidence({ evidence: results, evidence_total: total }, context) {
  if (!total) return section("Evidence", muted("Nothing has been recorded on it."));
  return section(
    `Evidence: ${counted(total, "result")}`,
    rows("evidence", results, (each) => result(each, context), context),
    total > results.length && muted(`These are the newest ${results.length}.`),
  );
}

function result(entry, context) {
  const lapse = entry.lapse?.how ?? (entry.overwritten && "overwritten");
  const metrics = Object.entries(entry.metrics ?? {}).map(
    ([name, value]) => `${name} = ${JSON.stringify(value)}`,
  );
  const origin = [
    lapse,
    `depth ${entry.depth}`,
    entry.author,
    localTime(entry.recorded_at),
    entry.git_commit?.slice(0, 7),
  ];
  const premise = `result #${entry.id} is retracted`;
  return [
    html(
      "div",
      { class: "spread" },
      html(lapse ? "s" : "strong", {}, `Result #${entry.id}: ${entry.outcome}`),
      !entry.retracted &&
        !entry.overwritten &&
        whatIf("What if retracted", premise, { retract: [entry.id] }, context),
    ),
    [entry.notes, entry.lapse?.reason].map((text) => text && html("p", { class: "prose" }, text)),
    entry.rigour?.map((line) => muted(line)),
    [metrics, [entry.source_ref, ...(entry.artifacts ?? [])], origin]
      .map((parts) => parts.filter(Boolean).join(" · "))
      .map((line) => line && muted(line)),
  ];
}
