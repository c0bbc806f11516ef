// Places one component's blocks in layers, with premises to the left of what assumes them.

import { groupBy } from "./blocks.js";

const LAYER_GAP = 64;
const BLOCK_GAP = 16;
const BAND_GAP = 80;
const SWEEPS = 3;
const SMALLEST_WRAP = { width: 2600, height: 900 };

const sum = (items, valueOf) => items.reduce((total, item) => total + valueOf(item), 0);
const most = (items, valueOf) =>
  items.reduce((top, item) => Math.max(top, valueOf(item)), -Infinity);
const middle = (block) => block.y + block.height / 2;

/** Sets each block's `x` and `y`, and returns the size of the whole. */
export function arrange(blocks) {
  const layers = layersOf(blocks);
  layers.forEach((layer) => align(layer, "parents"));
  for (let sweep = 0; sweep < SWEEPS; sweep++) {
    layers.toReversed().forEach((layer) => align(layer, "children"));
    layers.forEach((layer) => align(layer, "parents"));
  }
  const side = Math.sqrt(sum(blocks, (b) => (b.width + LAYER_GAP) * (b.height + BLOCK_GAP)));
  const columns = layers.flatMap((layer) => wrap(layer, Math.max(SMALLEST_WRAP.height, side)));
  let top = 0;
  for (const band of bandsOf(columns, Math.max(SMALLEST_WRAP.width, 2.5 * side))) {
    const shift = top + most(band, (block) => -block.y);
    for (const block of band) block.y += shift;
    top = most(band, (block) => block.y + block.height) + BAND_GAP;
  }
  return { width: most(blocks, (block) => block.x + block.width), height: top - BAND_GAP };
}

function layersOf(blocks) {
  const ranks = new Map();
  const waiting = new Map(blocks.map((block) => [block, block.parents.length]));
  const ready = blocks.filter((block) => !block.parents.length);
  while (waiting.size) {
    // Nodes form no cycle, but two questions may each build on the other. The older goes first.
    const block = ready.pop() ?? waiting.keys().next().value;
    waiting.delete(block);
    ranks.set(
      block,
      Math.max(
        0,
        most(block.parents, (parent) => (ranks.get(parent.block) ?? -1) + 1),
      ),
    );
    for (const { block: child } of block.children) {
      if (!waiting.has(child)) continue;
      waiting.set(child, waiting.get(child) - 1);
      if (!waiting.get(child)) ready.push(child);
    }
  }
  // A root moves up to its nearest child, so that its edges do not cross whole layers.
  for (const root of blocks.filter((block) => !block.parents.length && block.children.length)) {
    ranks.set(root, -most(root.children, (child) => -ranks.get(child.block)) - 1);
  }
  const layers = groupBy(blocks, (block) => ranks.get(block));
  return [...layers].sort(([a], [b]) => a - b).map(([, layer]) => layer);
}

/** Moves each block towards where its edges on one side are level, as far as there is room. */
function align(layer, side) {
  for (const block of layer) {
    const links = block[side];
    const top = links.length
      ? sum(links, (link) => link.block.y + link.drop) / links.length
      : block.y;
    block.wish = top + block.height / 2;
  }
  layer.sort((a, b) => a.wish - b.wish);
  // Blocks that would overlap are pooled into a run, which sits at the mean of their wishes.
  const runs = [];
  for (const block of layer) {
    let run = { count: 1, top: block.wish - block.height / 2, height: block.height + BLOCK_GAP };
    while (runs.length && runs.at(-1).top + runs.at(-1).height > run.top) {
      const above = runs.pop();
      const count = above.count + run.count;
      const top = (above.top * above.count + (run.top - above.height) * run.count) / count;
      run = { count, top, height: above.height + run.height };
    }
    runs.push(run);
  }
  let next = 0;
  for (const { count, top } of runs) stack(layer.slice(next, (next += count)), top);
}

function stack(blocks, top) {
  for (const block of blocks) {
    block.y = top;
    top += block.height + BLOCK_GAP;
  }
}

/** A layer that is too tall to see becomes several columns, each centred where the layer was. */
function wrap(layer, tallest) {
  const heightOf = (blocks) => sum(blocks, (block) => block.height + BLOCK_GAP);
  const count = Math.ceil(heightOf(layer) / tallest);
  if (count === 1) return [layer];
  const centre = sum(layer, middle) / layer.length;
  const columns = [...groupBy(layer.entries(), ([index]) => index % count).values()];
  return columns.map((entries) => {
    const column = entries.map(([, block]) => block);
    stack(column, centre - heightOf(column) / 2);
    return column;
  });
}

/** A chain that is too long to see continues in a band below. */
function bandsOf(columns, widest) {
  const bands = [[]];
  let left = 0;
  for (const column of columns) {
    if (left > widest) {
      bands.push([]);
      left = 0;
    }
    const width = most(column, (block) => block.width);
    for (const block of column) block.x = left + (width - block.width) / 2;
    bands.at(-1).push(...column);
    left += width + LAYER_GAP;
  }
  return bands;
}
