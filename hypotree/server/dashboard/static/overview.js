// The panel while no node is chosen: what is held up or does not count, or what a search found.

import { html } from "./dom.js";
import { badge, button, flow, muted, nodeLink, rows, section, statementOf } from "./parts.js";
import { counted, inWords, localTime } from "./words.js";

const SHORT_PAGE = 6;

export function overview(context) {
  const { conflicts, held = [], uncounted = [], delegation = [] } = context.view.shownAnswers ?? {};
  const list = (title, items, row) =>
    items?.length > 0 &&
    section(
      title,
      rows(title, items, (each) => row(each, context), context, SHORT_PAGE),
    );
  return [
    list(`Open conflicts: ${conflicts?.total}`, conflicts?.shown, conflict),
    list("Pinned, paused or leased", held, holding),
    list("Who has what", delegation, share),
    list("Results that do not count", uncounted, lapse),
    list("Latest changes", latestChanges(context, uncounted), change),
  ];
}

export function searchResults(context) {
  const { view, actions } = context;
  const found = view.matches(context.nodes);
  const row = ({ id, status }) => [
    headline(id, badge(status), context),
    muted(statementOf(id, context)),
  ];
  return section(
    `${counted(found.length, "node")} found`,
    view.status &&
      flow(
        `Only those that are ${inWords(view.status)}.`,
        button("Any status", () => actions.search({ status: null })),
      ),
    rows("found", found, row, context),
  );
}

function headline(id, aside, context) {
  return html("div", { class: "spread" }, nodeLink(id, context), aside);
}

function conflict({ source_node_id: id, remaining_suspects: suspects = [], resolve_by }, context) {
  const links = suspects.map((each) => nodeLink(each, context));
  return [nodeLink(id, context), muted(resolve_by), links.length > 0 && flow("Suspects:", links)];
}

function holding({ node_id: id, how, by, until }, context) {
  return [nodeLink(id, context), muted(how, by && ` to ${by}, until ${localTime(until * 1000)}`)];
}

function share({ goal_id: id, agent, state, spent, budget }, context) {
  const spending = `${spent} spent${budget ? ` of ${budget}` : ""}`;
  return [
    nodeLink(id, context),
    muted([agent, inWords(state), spending].filter(Boolean).join(" · ")),
  ];
}

function lapse({ node_id: id, sentence }, context) {
  return [context.nodes.has(id) && nodeLink(id, context), muted(sentence)];
}

/** The newest first. A retraction comes before the changes that followed from it. */
function latestChanges({ view: { scene, time } }, uncounted) {
  const seen = new Set();
  const moves = scene.history.flatMap(([at, id, status, reason]) => {
    const isBirth = !seen.has(id) && !reason;
    seen.add(id);
    return isBirth || (time && at > time) ? [] : [{ at, id, status, reason }];
  });
  const all = [...moves, ...uncounted.filter((each) => each.at && each.at <= scene.moments.at(-1))];
  return all.reverse().sort((a, b) => (a.at < b.at) - (a.at > b.at));
}

function change({ at, id, status, reason, sentence }, context) {
  if (sentence) return [html("p", {}, `Undone: ${sentence}`), muted(localTime(at))];
  const why = inWords(reason || "grounds_withdrawn");
  return [headline(id, badge(status), context), muted(`${why} · ${localTime(at)}`)];
}
