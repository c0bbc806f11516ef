// The keyboard, and the buttons that do the same.

import { byId } from "./dom.js";

const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const PAN_PIXELS = 80;
const ZOOM_STEP = 1.4;

export function bindKeys(view, graph, actions) {
  const { viewport } = graph;
  const zoomIn = () => viewport.zoom(ZOOM_STEP);
  const zoomOut = () => viewport.zoom(1 / ZOOM_STEP);
  const fit = () => viewport.fit();
  const shortcuts = {
    "+": zoomIn,
    "=": zoomIn,
    "-": zoomOut,
    0: fit,
    "/": () => byId("search").select(),
    a: () => actions.goTo({ tab: "answer" }),
    g: () => actions.goTo({ tab: "graph" }),
  };

  function back() {
    if (view.supposition) actions.stopSupposing();
    else if (view.selected) actions.select(null);
    else actions.search({ query: "", status: null });
  }

  function move([dx, dy], isPanning) {
    const ids = [...view.nodes().keys()];
    if (isPanning) viewport.pan(-dx * PAN_PIXELS, -dy * PAN_PIXELS);
    else if (ids.includes(view.selected))
      actions.select(graph.neighbour(view.selected, [dx, dy], ids), true);
    else actions.select(ids[0] ?? null);
  }

  function chooseFirstMatch() {
    const [first] = view.matches(view.nodes());
    if (!first) return;
    actions.select(first.id);
    byId(view.tab === "graph" ? "graph" : "panel").focus();
  }

  /** Up and down, from the search box through what it found. */
  function stepThroughResults(target, dy) {
    const stops = [byId("search"), ...byId("panel").querySelectorAll(".rows .link, .more")];
    stops[stops.indexOf(target) + dy]?.focus();
  }

  function commandFor({ key, target, shiftKey }) {
    if (key === "Escape") return back;
    const isInResults = view.isSearching && !view.selected && target.closest("#search, #panel");
    if (isInResults && DIRECTIONS[key]?.[1])
      return () => stepThroughResults(target, DIRECTIONS[key][1]);
    if (target === byId("search")) return key === "Enter" && chooseFirstMatch;
    if (target.type === "number") return null;
    if (target === byId("graph") && DIRECTIONS[key]) return () => move(DIRECTIONS[key], shiftKey);
    return shortcuts[key];
  }

  addEventListener("keydown", (event) => {
    const command =
      view.scene && !(event.ctrlKey || event.metaKey || event.altKey) && commandFor(event);
    if (!command) return;
    event.preventDefault();
    command();
  });
  byId("tab-answer").addEventListener("click", shortcuts.a);
  byId("tab-graph").addEventListener("click", shortcuts.g);
  byId("zoom-in").addEventListener("click", zoomIn);
  byId("zoom-out").addEventListener("click", zoomOut);
  byId("zoom-fit").addEventListener("click", fit);
}
