// What the user is looking at. Every status here was derived by the rules, and is only looked up.

import { highlightsIn } from "./answer.js";
import { nameOf } from "./words.js";

/** As in `status`, the counts leave out checks and clues. */
export const isCounted = (node) => !node.outcomes && !node.is_clue;

export class View {
  scene = null;
  answers = null;
  odds = [];
  tab = "answer";
  time = null;
  selected = null;
  details = null;
  supposition = null;
  query = "";
  status = null;
  notice = null;
  /** By the key of a list or a table: how many pages of it are shown, and how it is sorted. */
  pages = new Map();
  orders = new Map();

  get shownAnswers() {
    return this.supposition?.answers ?? this.answers;
  }

  get isSearching() {
    return Boolean(this.query || this.status);
  }

  /** By id, as they are at the chosen time. */
  nodes() {
    if (!this.time) return new Map(this.scene.nodes.map((node) => [node.id, node]));
    const held = new Map();
    for (const [time, id, status, reason] of this.scene.history) {
      if (time <= this.time) held.set(id, { status, reason });
    }
    const existing = this.scene.nodes.filter(({ id }) => held.has(id));
    return new Map(
      existing.map(({ leased, own_status, stale, steering, ...lasting }) => [
        lasting.id,
        { ...lasting, ...held.get(lasting.id) },
      ]),
    );
  }

  withSupposition(nodes) {
    const supposed = new Map(nodes);
    for (const { node_id: id, from, to, why } of this.supposition?.changes ?? []) {
      if (nodes.has(id)) supposed.set(id, { ...nodes.get(id), status: to, reason: why, was: from });
    }
    return supposed;
  }

  /** For the graph: each node with what the answer says of it, and each answer with its runs. */
  withHighlights(nodes) {
    const highlights = highlightsIn(this.shownAnswers ?? {});
    const runs = new Map();
    for (const [src, dst, type] of this.scene.edges) {
      const isRun = type === "DEPENDENCY" && nodes.get(dst)?.is_run && nodes.get(dst).reason;
      if (isRun) runs.set(src, (runs.get(src) ?? 0) + 1);
    }
    return new Map(
      [...nodes].map(([id, node]) => [id, { ...node, ...highlights.get(id), runs: runs.get(id) }]),
    );
  }

  /** An exact id comes first. */
  matches(nodes) {
    const words = this.query.toLowerCase().split(/\s+/);
    const found = [...nodes.values()].filter((node) => {
      const text = [node.id, nameOf(node), node.label, node.question].join(" ").toLowerCase();
      return (
        (!this.status || (node.status === this.status && isCounted(node))) &&
        words.every((word) => text.includes(word))
      );
    });
    const isExact = (node) => [node.id, nameOf(node)].includes(this.query.trim());
    return found.sort((a, b) => isExact(b) - isExact(a));
  }

  /** The ids that stand out, or null when all are alike. */
  lit(nodes) {
    if (this.supposition?.changes) {
      return new Set([this.selected, ...this.supposition.changes.map((change) => change.node_id)]);
    }
    if (this.selected && this.details?.proof) {
      return new Set([this.selected, ...this.details.proof.flatMap((line) => line.node_ids ?? [])]);
    }
    return this.isSearching ? new Set(this.matches(nodes).map((node) => node.id)) : null;
  }
}
