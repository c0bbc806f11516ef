// Keeps the chosen node and tab in the address, so that links, Back and a reload all work.

const fragment = () => new URLSearchParams(location.hash.slice(1));

export const token = () => fragment().get("token");

export function placeInAddress() {
  return {
    selected: fragment().get("node"),
    tab: fragment().get("tab") === "graph" ? "graph" : "answer",
  };
}

/** `isPassing` is for one of many quick steps, which Back should not have to retrace. */
export function keepInAddress({ selected, tab }, isPassing) {
  const before = placeInAddress();
  if (before.selected === selected && before.tab === tab) return;
  const wanted = { token: token(), tab: tab === "graph" && tab, node: selected };
  const kept = new URLSearchParams(Object.entries(wanted).filter(([, value]) => value));
  history[isPassing ? "replaceState" : "pushState"](null, "", `#${kept}`);
}
