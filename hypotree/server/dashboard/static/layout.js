// Where everything goes: each component is laid out alone, and then they are packed on shelves.

import { CARD, componentsOf } from "./blocks.js";
import { arrange } from "./layers.js";

const GAP = 72;
const SHELF_WIDTHS = [0.8, 0.9, 1, 1.1, 1.2, 1.35, 1.5, 1.75, 2];

/** `aspect` is the width over the height of the space to fill. */
export function layOut(nodes, edges, aspect) {
  const components = componentsOf(nodes, edges).map((blocks) => ({ blocks, ...arrange(blocks) }));
  const hasGoal = ({ blocks }) => blocks.some((block) => block.isGoal);
  components.sort((a, b) => hasGoal(b) - hasGoal(a) || b.height - a.height);
  const { width, height, corners } = tightestPacking(components, aspect);
  const cards = new Map();
  const questions = [];
  components.forEach(({ blocks }, component) => {
    for (const block of blocks) {
      const x = corners[component].x + block.x;
      const y = corners[component].y + block.y;
      if (block.question)
        questions.push({ name: block.question, x, y, width: block.width, height: block.height });
      for (const card of block.cards)
        cards.set(card.id, { x: x + card.x, y: y + card.y, ...CARD, component });
    }
  });
  return { cards, questions, bounds: { x: 0, y: 0, width, height } };
}

function tightestPacking(components, aspect) {
  const area = components.reduce((total, c) => total + (c.width + GAP) * (c.height + GAP), 0);
  const extent = ({ width, height }) => Math.max(width, height * aspect);
  return SHELF_WIDTHS.map((factor) => pack(components, factor * Math.sqrt(area * aspect))).reduce(
    (best, packing) => (extent(packing) < extent(best) ? packing : best),
  );
}

function pack(components, shelfWidth) {
  let [x, y, width, height] = [0, 0, 0, 0];
  const corners = components.map((component) => {
    if (x && x + component.width > Math.max(shelfWidth, width)) [x, y] = [0, height + GAP];
    const corner = { x, y };
    width = Math.max(width, x + component.width);
    height = Math.max(height, y + component.height);
    x += component.width + GAP;
    return corner;
  });
  return { width, height, corners };
}
