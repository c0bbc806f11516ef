// The panel for one node: its proof and evidence, what-if, and steering.

import { searchProgress } from "./chart.js";
import { html } from "./dom.js";
import { badge, button, muted, nodeLink, rows, section } from "./parts.js";
import { counted, inWords, localTime, marked } from "./words.js";

const DEEPEST_INDENT = 8;

export function inspector(context) {
  const { view, nodes, actions, isLive } = context;
  const node = nodes.get(view.selected);
  const heading = html(
    "div",
    { class: "spread" },
    html("h2", {}, view.selected),
    button("✕", () => actions.select(null), { "aria-label": "Close" }),
  );
  if (!node) return [heading, muted("It does not exist at this time.")];
  const { details } = view;
  const isPresent = isLive && !view.time;
  const search = !view.time && view.scene.searches.find((each) => each.goal_id === node.id);
  const statement = details?.statement ?? node.label;
  const remarks = [
    node.reason && inWords(node.reason),
    node.question && `an answer to “${node.question}”`,
    details?.tags,
  ];
  return [
    heading,
    statement !== node.id && html("p", { class: "prose" }, statement),
    html(
      "div",
      { class: "flow" },
      badge(node.status),
      muted(remarks.flat().filter(Boolean).join(" · ")),
    ),
    isPresent && controls(node, context),
    view.supposition && consequences(context),
    search && section("Best so far", searchProgress(search, context)),
    details?.evidence
      ? [proof(details), !node.is_goal && evidence(details, isPresent && actions)]
      : section("Why", muted(details?.error ?? "Asking the rules…")),
  ];
}

/** A goal takes no evidence, so a result is supposed on each of its inputs instead. */
function subjectsOf(node, { view, nodes }) {
  if (!node.is_goal) return [node];
  const inputs = view.scene.edges.filter(([, dst, type]) => dst === node.id && type !== "SEARCH");
  return inputs.map(([src]) => nodes.get(src)).filter((input) => !input.is_goal);
}

function controls(node, context) {
  const { view, actions } = context;
  const subjects = subjectsOf(node, context);
  const suppose = (verb, success) =>
    button(`${node.is_goal ? "each input" : "it"} ${verb}`, () => {
      const results = subjects.map(({ id, next_depth: depth }) => ({
        node_id: id,
        success,
        depth,
      }));
      actions.suppose(`${node.is_goal ? "each input of " : ""}${node.id} ${verb}`, { results });
    });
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
    subjects.length > 0 &&
      html("div", { class: "flow" }, "What if", suppose("passes", 1), suppose("fails", 0)),
    !view.scene.read_only &&
      html(
        "div",
        { class: "flow" },
        !node.is_goal && steer("Pin", "pinned"),
        steer("Pause", "paused"),
      ),
  );
}

function consequences(context) {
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
    error ? muted(error) : changes.length ? rows(changes, row) : muted("No status would change."),
    warnings.map((warning) => muted(warning)),
  );
}

function proof({ proof: lines, no_proof: excuse }) {
  return section("Why", lines ? html("ol", { class: "proof" }, lines.map(step)) : muted(excuse));
}

function step(line, index, lines) {
  const { depth, kind, sentence, citations, hint, ending, location, source } = line;
  const aside = citations?.join("; ") ?? hint;
  // The first two rules are open, as the very first only names the status.
  const open = lines.slice(0, index).filter((each) => each.source).length < 2 ? "" : undefined;
  const words = [
    sentence,
    aside && ` (${aside})`,
    ending,
    location && [" ", html("cite", {}, location)],
  ];
  const content = source
    ? html(
        "details",
        { open, "data-key": `${location} ${sentence}` },
        html("summary", {}, words),
        html("pre", {}, source),
      )
    : words;
  const item = html("li", { class: kind }, content);
  item.style.setProperty("--depth", Math.min(depth, DEEPEST_INDENT));
  return item;
}

function evidence({ evidence: results, evidence_total: total }, actions) {
  if (!total) return section("Evidence", muted("Nothing has been recorded on it."));
  return section(
    `Evidence: ${counted(total, "result")}`,
    rows(results, (each) => result(each, actions), total),
  );
}

function result(entry, actions) {
  const lapse = (entry.retracted && "retracted") || (entry.overwritten && "overwritten");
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
  const withdraw = () =>
    actions.suppose(`result #${entry.id} is retracted`, { retract: [entry.id] });
  return [
    html(
      "div",
      { class: "spread" },
      html(lapse ? "s" : "strong", {}, `#${entry.id} ${entry.outcome}`),
      actions &&
        !lapse &&
        button("What if retracted", withdraw, { "data-key": `retract ${entry.id}` }),
    ),
    [entry.notes, entry.retraction_reason].map(
      (text) => text && html("p", { class: "prose" }, text),
    ),
    entry.rigour?.map((line) => muted(line)),
    [metrics, [entry.source_ref, ...(entry.artifacts ?? [])], origin]
      .map((parts) => parts.filter(Boolean).join(" · "))
      .map((line) => line && muted(line)),
  ];
}
