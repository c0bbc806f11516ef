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

// A reason that is only a default, or rests on an assumption, says so. model/reasons.py agrees.
const REASONS = new Map([
  ["base_is_dead", "what it builds on is dead"],
  ["convicted", "convicted by default"],
  ["grounds_withdrawn", "nothing settles it any more"],
  ["last_answer_standing", "last answer standing, if the list is complete"],
  ["maybe_short", "short so far, but it may be noise"],
  ["only_source", "nothing else accounts for an outcome, by the forecasts"],
  ["rival_confirmed", "rival confirmed, so not needed"],
  ["ruled_out", "ruled out by an observation"],
]);

export const inWords = (name) => REASONS.get(name) ?? name.toLowerCase().replaceAll("_", " ");
export const marked = (status) => `${GLYPHS[status]} ${inWords(status)}`;
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const rounded = (value) => String(Number(value.toPrecision(4)));
export const localTime = (time) => TIME.format(new Date(time));
