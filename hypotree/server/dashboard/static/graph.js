// The drawn graph. It is laid out again only when its shape changes, and repaints only what moved.

import { classes, fill } from "./dom.js";
import { layOut } from "./layout.js";
import { cardShape, edgeShape, paintCard, questionShape } from "./shapes.js";
import { Viewport } from "./viewport.js";

export class Graph {
  #scene = null;
  #shape = "";
  #cards = new Map();
  #edges = [];
  #deadStatuses = [];

  constructor(frame, world, onChoose) {
    this.viewport = new Viewport(frame, world);
    frame.addEventListener("click", ({ target }) => {
      if (!this.viewport.wasDragged) onChoose(target.closest("[data-id]")?.dataset.id ?? null);
    });
  }

  /** The card of `selected` stays where it is on the screen. */
  setScene(scene, selected) {
    if (scene === this.#scene) return;
    const { nodes, edges, dead_statuses } = (this.#scene = scene);
    this.#deadStatuses = dead_statuses;
    const shape = JSON.stringify([
      nodes.map((node) => [node.id, node.question, node.is_goal]),
      edges,
    ]);
    if (shape === this.#shape) return;
    this.#shape = shape;
    const { cards, questions, bounds } = layOut(nodes, edges, this.viewport.aspect);
    const [before, after] = [this.#cards.get(selected)?.box, cards.get(selected)];
    if (before && after) this.viewport.follow(before, after);
    this.#cards = new Map(
      [...cards].map(([id, box]) => [id, { box, element: cardShape(id, box) }]),
    );
    this.#edges = edges.map(([src, dst, type]) => {
      const [from, to] = [cards.get(src), cards.get(dst)];
      return {
        src,
        dst,
        type,
        isDistant: from.component !== to.component,
        element: edgeShape(from, to),
      };
    });
    const elements = [...this.#edges, ...this.#cards.values()].map(({ element }) => element);
    fill(this.viewport.world, questions.map(questionShape), elements);
    this.viewport.setBounds(bounds, nodes.length);
  }

  /** A node that is not in `nodes` did not exist yet. `lit` is the set to stand out, or null. */
  paint(nodes, selected, lit) {
    const isDead = (id) => this.#deadStatuses.includes(nodes.get(id)?.status);
    const emphasis = (...ids) => lit && (ids.every((id) => lit.has(id)) ? "lit" : "unlit");
    for (const [id, card] of this.#cards) {
      const node = nodes.get(id);
      const content = JSON.stringify(node);
      if (node && content !== card.content) paintCard(card.element, node);
      card.content = content;
      const look = node
        ? [
            node.status,
            node.is_goal && "goal",
            node.was && "supposed",
            node.isBest && "best",
            node.isCause && "cause",
          ]
        : ["unborn"];
      restyle(
        card,
        "node",
        ...look,
        isDead(id) && "dead",
        id === selected && "selected",
        emphasis(id),
      );
    }
    for (const edge of this.#edges) {
      const { src, dst } = edge;
      restyle(
        edge,
        "edge",
        edge.type,
        emphasis(src, dst),
        !(nodes.has(src) && nodes.has(dst)) && "unborn",
        (isDead(src) || isDead(dst)) && "dead",
        edge.isDistant && "distant",
        (src === selected || dst === selected) && "adjacent",
      );
    }
  }

  reveal(id) {
    if (this.#cards.has(id)) this.viewport.reveal(this.#cards.get(id).box);
  }

  /** The nearest of `ids` in a direction, with those that are straight ahead preferred. */
  neighbour(id, [dx, dy], ids) {
    const from = this.#cards.get(id).box;
    let nearest = { id, cost: Infinity };
    for (const other of ids) {
      const { x, y } = this.#cards.get(other).box;
      const ahead = (x - from.x) * dx + (y - from.y) * dy;
      const cost = ahead + 2 * Math.abs((x - from.x) * dy + (y - from.y) * dx);
      if (ahead >= from.height / 2 && cost < nearest.cost) nearest = { id: other, cost };
    }
    return nearest.id;
  }
}

function restyle(item, ...names) {
  const wanted = classes(...names);
  if (wanted !== item.classes) item.element.setAttribute("class", wanted);
  item.classes = wanted;
}
