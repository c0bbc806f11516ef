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
const DIGITS = 6;

/** The reasons that need more than their name. The server fills it in. */
export const REASONS = new Map();

export const inWords = (name) => REASONS.get(name) ?? name.toLowerCase().replaceAll("_", " ");
export const marked = (status) => `${GLYPHS[status]} ${inWords(status)}`;
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const localTime = (time) => TIME.format(new Date(time));

/** Keeps every digit before the point, and marks a number that it rounds. */
export function number(value) {
  if (typeof value !== "number") return typeof value === "string" ? value : JSON.stringify(value);
  const short = Math.abs(value) >= 10 ** DIGITS ? Math.round(value) : +value.toPrecision(DIGITS);
  return short === +value.toPrecision(14) || short === value ? String(short) : `≈${short}`;
}

/** A name such as `latency_ms` says its unit itself. */
export function amount(value, { name, unit }) {
  return unit && !name.endsWith(unit) ? `${number(value)} ${unit}` : number(value);
}

/** Rounding never turns a chance into a certainty, nor takes it up to a `bar` that it is under. */
export function percent(chance, bar) {
  if (chance < bar && bar - chance < 0.01) return `${Math.floor(chance * 1000) / 10}%`;
  if (chance > 0 && chance < 0.01) return "under 1%";
  return chance > 0.99 && chance < 1 ? "over 99%" : `${Math.round(chance * 100)}%`;
}

/** An id that hypotree made up, such as h12 or a run's, says nothing by itself. */
export function nameOf({ id, title, label, run }) {
  if (run) return title ?? `run ${run}`;
  return title ?? (/^(h|c|clue-)\d+$/.test(id) ? `${id} ${label}` : id);
}
