// Wires the page together, and draws it from the view.

import { actionsOn } from "./actions.js";
import { placeInAddress } from "./address.js";
import { answerPage } from "./answer.js";
import { groupBy } from "./blocks.js";
import { byId, classes, fill } from "./dom.js";
import { Graph } from "./graph.js";
import { consequences, inspector } from "./inspector.js";
import { bindKeys } from "./keys.js";
import { overview, searchResults } from "./overview.js";
import { button } from "./parts.js";
import { openSource } from "./source.js";
import { Timeline } from "./timeline.js";
import { View, isCounted } from "./view.js";
import { GLYPHS, REASONS, inWords, localTime, marked } from "./words.js";

const source = openSource();
const view = Object.assign(new View(), placeInAddress());
const graph = new Graph(byId("graph"), byId("world"), (id) => actions.select(id));
const actions = actionsOn(view, source, graph, render);
const timeline = new Timeline(actions.travel);
let connectionProblem;
let panelSubject;
let answerInputs = [];

function render() {
  if (!view.scene) return;
  const nodes = view.nodes();
  const context = { view, nodes, actions, isLive: source.isLive };
  setLayout(classes(`on-${view.tab}`, (view.selected || view.isSearching) && "inspecting"));
  for (const tab of ["answer", "graph"]) byId(`tab-${tab}`).ariaPressed = view.tab === tab;
  const supposed = view.withSupposition(nodes);
  if (view.tab === "graph") {
    graph.setScene(view.scene, view.selected);
    graph.paint(view.withHighlights(supposed), view.selected, view.lit(nodes));
  } else renderAnswer({ ...context, nodes: supposed });
  timeline.show(view.time);
  renderTally(nodes);
  renderPanel(context);
  renderBanner();
  if (!view.query) byId("search").value = "";
  const chosen = nodes.get(view.selected);
  say("announcer", chosen ? `${chosen.id}, ${inWords(chosen.status)}` : "");
}

/** On a phone the window scrolls, until the panel opens and the answer does. The place is kept. */
function setLayout(name) {
  if (document.body.className === name) return;
  const place = scrollY || byId("answer").scrollTop;
  document.body.className = name;
  byId("answer").scrollTop = place;
  scrollTo(0, place);
}

/** Drawing it again would lose how far its tables are scrolled, so that waits for a change. */
function renderAnswer(context) {
  const { shownAnswers, odds, pages, orders, scene } = view;
  const inputs = [shownAnswers, odds, pages, orders, scene, byId("main").clientWidth];
  if (inputs.every((each, index) => each === answerInputs[index])) return;
  answerInputs = inputs;
  refill(byId("answer"), answerPage(context));
}

function renderTally(nodes) {
  const groups = groupBy([...nodes.values()].filter(isCounted), (node) => node.status);
  const chip = (status) =>
    button(
      `${marked(status)} ${groups.get(status)?.length.toLocaleString() ?? 0}`,
      () => actions.search({ status: view.status === status ? null : status }),
      { class: `badge ${status}`, "aria-pressed": view.status === status, "data-key": status },
    );
  const shown = Object.keys(GLYPHS).filter(
    (status) => groups.has(status) || status === view.status,
  );
  refill(byId("tally"), shown.map(chip));
}

function renderPanel(context) {
  const page = view.selected ? inspector : view.isSearching ? searchResults : overview;
  const panel = byId("panel");
  const steps = () => [...panel.querySelectorAll("details")];
  const wasOpen = new Map(steps().map((step) => [step.dataset.key, step.open]));
  refill(panel, [view.supposition && consequences(context), page(context)]);
  for (const step of steps()) step.open = wasOpen.get(step.dataset.key) ?? step.open;
  if (panelSubject !== view.selected) panel.scrollTop = 0;
  panelSubject = view.selected;
}

function renderBanner() {
  const { premise, changes } = view.supposition ?? {};
  const supposed = changes && `This is what would follow if ${premise}. Nothing is recorded.`;
  const text = connectionProblem || supposed || (view.time && `As of ${localTime(view.time)}`);
  say("banner", text || "");
  byId("banner").hidden = !text;
}

/** Keeps the keyboard's place: on the same button if it is still there, else on the first. */
function refill(container, content) {
  const key = container.contains(document.activeElement) && document.activeElement.dataset.key;
  fill(container, content);
  if (!key) return;
  const buttons = [...container.querySelectorAll("button")];
  (buttons.find((each) => each.dataset.key === key) ?? buttons[0])?.focus({ preventScroll: true });
}

/** A screen reader would repeat a text that is set again. */
function say(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function onScene(scene) {
  say("name", scene.name);
  document.title = `${scene.name} · hypotree`;
  for (const [reason, words] of Object.entries(scene.reasons)) REASONS.set(reason, words);
  scene.nodes.filter((node) => node.is_run).forEach((node, index) => (node.run = index + 1));
  timeline.setMoments(scene.moments);
  const isFirst = !view.scene;
  actions.setScene(scene);
  if (isFirst) actions.goTo(placeInAddress());
}

function onConnection(state, problem) {
  say("connection", state);
  connectionProblem = problem;
  renderBanner();
}

byId("search").addEventListener("input", ({ target }) => actions.search({ query: target.value }));
addEventListener("popstate", () => actions.goTo(placeInAddress()));
addEventListener("resize", render);
bindKeys(view, graph, actions);
source.watch(actions.refresh, onScene, onConnection);
