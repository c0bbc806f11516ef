// How things are worded. Each status has its own glyph and word, so nothing rests on colour.

export const GLYPHS = {
  VERIFIED: "✓",
  INVALIDATED: "✗",
  PRUNED: "⊘",
  NEEDS_REVISION: "?",
  EXHAUSTED: "–",
  BLOCKED: "!",
  IN_PROGRESS: "▸",
  UNTESTED: "○",
};

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const inWords = (name) => name.toLowerCase().replaceAll("_", " ");
export const marked = (status) => `${GLYPHS[status]} ${inWords(status)}`;
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const rounded = (value) => String(Number(value.toPrecision(4)));
export const localTime = (time) => TIME.format(new Date(time));
