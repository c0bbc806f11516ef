// Where the data comes from: the server, or the snapshot inside a report.

import { token } from "./address.js";
import { byId } from "./dom.js";
import { localTime } from "./words.js";

const POLL_MS = 750;
const MOVED =
  "This project has another workspace now. Start the dashboard, or its MCP server, again.";

export function openSource() {
  const embedded = byId("snapshot");
  return embedded ? new Snapshot(JSON.parse(embedded.textContent)) : new Server();
}

class Server {
  isLive = true;

  answers(time) {
    return this.#ask(`answers?${new URLSearchParams(time ? { as_of: time } : {})}`);
  }

  async odds() {
    return (await this.#ask("odds")).questions;
  }

  details(nodeId, time) {
    return this.#ask(
      `node?${new URLSearchParams({ node_id: nodeId, ...(time && { as_of: time }) })}`,
    );
  }

  whatIf(supposition) {
    return this.#ask("what-if", supposition);
  }

  steer(nodeId, mode) {
    return this.#ask("steer", { node_id: nodeId, mode, reason: "from the dashboard" });
  }

  async watch(onChange, onScene, onConnection) {
    let shown;
    for (;;) {
      try {
        const now = shown && document.hidden ? null : await this.#ask("revision");
        if (now && now.revision !== shown) {
          const [scene] = await Promise.all([this.#ask("graph"), onChange()]);
          onScene(scene);
          shown = scene.revision;
        }
        if (now) onConnection(...(now.has_moved ? ["○ out of date", MOVED] : ["● live"]));
      } catch (error) {
        shown = undefined; // So that whatever failed meanwhile is asked for again.
        onConnection("○ offline", error.message);
      }
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  async #ask(route, body) {
    const response = await fetch(`api/${route}`, {
      method: body ? "POST" : "GET",
      headers: token() ? { Authorization: `Bearer ${token()}` } : {},
      body: body && JSON.stringify(body),
    }).catch(() => {
      throw new Error("hypotree is not answering. Has it stopped?");
    });
    if (response.ok) return response.json();
    const refusal = await response.json().catch(() => ({ error: response.statusText }));
    throw new Error(refusal.error);
  }
}

class Snapshot {
  isLive = false;

  constructor({ made_at, scene, answers, odds, details }) {
    Object.assign(this, { madeAt: made_at, scene, moments: answers, moves: odds });
    this.detailsById = new Map(details);
  }

  async answers(time) {
    const [at, answers] = this.moments.findLast(([at]) => !time || at <= time) ?? [];
    if (!answers) throw new Error("This report holds no answer as early as this.");
    return { ...answers, as_of: time && at !== time && at };
  }

  async odds() {
    return this.moves;
  }

  async details(nodeId, time) {
    if (time) throw new Error("A report holds the evidence and proofs of its last moment only.");
    if (!this.detailsById.has(nodeId)) throw new Error("This report had no room for this node.");
    return this.detailsById.get(nodeId);
  }

  watch(onChange, onScene, onConnection) {
    onChange();
    onScene(this.scene);
    onConnection(`report of ${localTime(this.madeAt)}`);
  }
}
