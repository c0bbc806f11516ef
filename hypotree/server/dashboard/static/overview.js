// The panel while no node is chosen: where things stand, or what a search found.

import { searchProgress } from "./chart.js";
import { html } from "./dom.js";
import { badge, muted, nodeLink, rows, section } from "./parts.js";
import { counted, inWords, localTime } from "./words.js";

const RECENT_CHANGES = 8;

export function overview(context) {
  const { view, nodes } = context;
  if (!nodes.size)
    return section("Nothing here yet", muted("Hypotheses appear as soon as they are added."));
  const goals = [...nodes.values()].filter((node) => node.is_goal);
  return [
    goals.length > 0 &&
      section(
        "Goals",
        rows(goals, (goal) => summary(goal, context)),
      ),
    !view.time && [searches(context), conflicts(context), leases(context)],
    recentChanges(context),
  ];
}

export function searchResults(context) {
  const found = context.view.matches(context.nodes);
  return section(
    `${counted(found.length, "node")} found`,
    rows(found, (node) => summary(node, context)),
  );
}

function summary(node, context) {
  return [
    headline(node.id, badge(node.status), context),
    node.label !== node.id && muted(node.label),
  ];
}

function headline(id, aside, context) {
  return html("div", { class: "spread" }, nodeLink(id, context), aside);
}

function searches(context) {
  return context.view.scene.searches.map((search) =>
    section(`Best so far: ${search.goal_id}`, searchProgress(search, context)),
  );
}

function conflicts(context) {
  const { shown, total } = context.view.scene.conflicts;
  const row = ({ source_node_id: id, remaining_suspects: suspects = [], resolve_by: advice }) => [
    nodeLink(id, context),
    muted(advice),
    suspects.length > 0 &&
      html(
        "div",
        { class: "flow" },
        "Suspects:",
        suspects.map((each) => nodeLink(each, context)),
      ),
  ];
  return section("Conflicts", total ? rows(shown, row, total) : muted("None is open."));
}

function leases(context) {
  const held = context.view.scene.leases;
  const row = (lease) => [
    nodeLink(lease.node_id, context),
    muted(`${lease.owner}, until ${localTime(lease.expires_at * 1000)}`),
  ];
  return section("Leases", held.length ? rows(held, row) : muted("Nothing is being tested."));
}

function recentChanges(context) {
  const { scene, time } = context.view;
  const changes = scene.history.filter(([at, , , reason]) => reason && (!time || at <= time));
  const row = ([at, id, status, reason]) => [
    headline(id, badge(status), context),
    muted(`${inWords(reason)} · ${localTime(at)}`),
  ];
  return (
    changes.length > 0 &&
    section("Latest changes", rows(changes.slice(-RECENT_CHANGES).reverse(), row))
  );
}
