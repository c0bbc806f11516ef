// A block is what the layout moves as one: a question with its answers, or a lone node.

export const CARD = { width: 208, height: 50 };
const CARD_GAP = 8;
const FRAME = { side: 10, top: 30 };
const TALLEST_QUESTION = 10;
// A goal that is fed by more components than this would tie them all into one knot.
const MOST_JOINED_BY_A_GOAL = 8;

/**
 * Lists of connected blocks. A block's `parents` and `children` have an entry for each edge: the
 * other `block`, and the `drop` below it at which that edge would be level.
 */
export function componentsOf(nodes, edges) {
  const blocks = [...groupBy(nodes, (node) => node.question ?? node).values()].map(blockOf);
  const homes = new Map(
    blocks.flatMap((block) => block.cards.map(({ id, y }) => [id, { block, y }])),
  );
  const links = edges.map(([src, dst]) => {
    const [from, to] = [homes.get(src), homes.get(dst)];
    return [from.block, to.block, from.y - to.y];
  });
  const sets = new DisjointSets();
  for (const [from, to] of links) if (!to.isGoal) sets.join(from, to);
  for (const [goal, inputs] of groupBy(
    links.filter(([, to]) => to.isGoal),
    ([, to]) => to,
  )) {
    const feeders = new Set(inputs.map(([from]) => sets.rootOf(from)));
    if (feeders.size <= MOST_JOINED_BY_A_GOAL) feeders.forEach((root) => sets.join(root, goal));
  }
  for (const [from, to, drop] of links) {
    if (from === to || sets.rootOf(from) !== sets.rootOf(to)) continue;
    from.children.push({ block: to, drop: -drop });
    to.parents.push({ block: from, drop });
  }
  return [...groupBy(blocks, (block) => sets.rootOf(block)).values()];
}

export function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function blockOf(members) {
  const { question, is_goal: isGoal } = members[0];
  const { side, top } = question ? FRAME : { side: 0, top: 0 };
  const tallest = Math.max(TALLEST_QUESTION, 2 * Math.sqrt(members.length));
  const rows = Math.ceil(members.length / Math.ceil(members.length / tallest));
  const cards = members.map(({ id }, index) => ({
    id,
    x: side + Math.floor(index / rows) * (CARD.width + CARD_GAP),
    y: top + (index % rows) * (CARD.height + CARD_GAP),
  }));
  const width = cards.at(-1).x + CARD.width + side;
  const height = cards[rows - 1].y + CARD.height + side;
  return { question, isGoal, cards, width, height, x: 0, y: 0, parents: [], children: [] };
}

class DisjointSets {
  #above = new Map();

  rootOf(item) {
    const path = [];
    for (; this.#above.has(item); item = this.#above.get(item)) path.push(item);
    for (const passed of path) this.#above.set(passed, item);
    return item;
  }

  join(one, other) {
    const [root, otherRoot] = [this.rootOf(one), this.rootOf(other)];
    if (root !== otherRoot) this.#above.set(otherRoot, root);
  }
}
