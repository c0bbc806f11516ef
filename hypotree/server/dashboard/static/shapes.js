// The SVG for one card, question or edge.

import { CARD } from "./blocks.js";
import { fill, svg } from "./dom.js";
import { GLYPHS, counted, inWords, nameOf } from "./words.js";

const TEXT_LEFT = 36;
const TEXT_WIDTH = CARD.width - TEXT_LEFT - 8;
const MOST_LETTERS_AN_END = 24;
const ruler = document.createElement("canvas").getContext("2d");
const FAMILY = getComputedStyle(document.body).fontFamily;
const FONTS = {
  name: `600 13px ${FAMILY}`,
  question: `600 12px ${FAMILY}`,
  remark: `11px ${FAMILY}`,
};

export function cardShape(id, { x, y }) {
  return svg("g", { "data-id": id, transform: `translate(${x} ${y})` });
}

/** `node.was` is the status that a supposition would replace. */
export function paintCard(card, node) {
  const isSetting = node.status === "UNTESTED" && node.runs;
  const remarks = [
    node.isBest && "★ best",
    node.finding,
    isSetting
      ? `in ${counted(node.runs, "run")}`
      : !(node.finding && node.reason === "measured") && inWords(node.status),
    node.isInBest && "in the best",
    node.was && `was ${inWords(node.was)}`,
    node.is_goal && "goal",
    node.steering,
    node.leased && "leased",
    node.stale && "stale",
  ].filter(Boolean);
  fill(
    card,
    svg("title", {}, `${node.id}: ${node.label} (${remarks.join(", ")})`),
    svg("rect", { ...CARD, rx: node.is_goal ? CARD.height / 2 : 9 }),
    svg(
      "text",
      { class: "glyph", x: 19, y: CARD.height / 2 },
      node.isCause ? "◆" : node.isBest ? "★" : GLYPHS[node.status],
    ),
    svg(
      "text",
      { class: "name", x: TEXT_LEFT, y: 22 },
      shortened(node.run ? `${nameOf(node)}: ${node.label}` : nameOf(node), FONTS.name, TEXT_WIDTH),
    ),
    svg(
      "text",
      { class: "remark", x: TEXT_LEFT, y: 38 },
      shortened(remarks.join(" · "), FONTS.remark, TEXT_WIDTH),
    ),
  );
}

export function questionShape({ name, x, y, width, height }) {
  return svg(
    "g",
    { class: "question", transform: `translate(${x} ${y})` },
    svg("rect", { width, height, rx: 14 }),
    svg("text", { x: 14, y: 20 }, shortened(name, FONTS.question, width - 28)),
  );
}

export function edgeShape(from, to) {
  const [x1, y1] = [from.x + from.width, from.y + from.height / 2];
  const [x2, y2] = [to.x - 2, to.y + to.height / 2];
  const bend = Math.min(Math.max(Math.abs(x2 - x1) / 2, 30), 160);
  const curve = `M${x1} ${y1}C${x1 + bend} ${y1} ${x2 - bend} ${y2} ${x2 - 6} ${y2}H${x2}`;
  return svg("path", { d: `${curve}m-5 -4l5 4l-5 4` });
}

/** Cuts the middle out, as the ids of rivals often differ only at one end. */
function shortened(text, font, room) {
  ruler.font = font;
  if (ruler.measureText(text).width <= room) return text;
  const letters = [...text];
  const cutTo = (kept) => `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
  let kept = Math.min(letters.length >> 1, MOST_LETTERS_AN_END);
  while (kept > 1 && ruler.measureText(cutTo(kept)).width > room) kept--;
  return cutTo(kept);
}
