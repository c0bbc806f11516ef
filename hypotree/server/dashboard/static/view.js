// What the user is looking at. Every status here was derived by the rules, and is only looked up.

export class View {
  scene = null;
  time = null;
  selected = null;
  details = null;
  supposition = null;
  query = "";
  status = null;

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
      existing.map(({ leased, stale, steering, ...lasting }) => [
        lasting.id,
        { ...lasting, ...held.get(lasting.id) },
      ]),
    );
  }

  withSupposition(nodes) {
    const supposed = new Map(nodes);
    for (const { node_id: id, from, to } of this.supposition?.changes ?? []) {
      if (nodes.has(id)) supposed.set(id, { ...nodes.get(id), status: to, was: from });
    }
    return supposed;
  }

  matches(nodes) {
    const words = this.query.toLowerCase().split(/\s+/);
    return [...nodes.values()].filter((node) => {
      const text = [node.id, node.title, node.label, node.question].join(" ").toLowerCase();
      return (
        (!this.status || node.status === this.status) && words.every((word) => text.includes(word))
      );
    });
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
