// Where the data comes from: the server, or the snapshot inside a report.

import { byId } from "./dom.js";
import { localTime } from "./words.js";

const POLL_MS = 750;

export function openSource() {
  const embedded = byId("snapshot");
  return embedded ? new Snapshot(JSON.parse(embedded.textContent)) : new Server();
}

class Server {
  isLive = true;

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

  async watch(onScene, onConnection) {
    let shown;
    for (;;) {
      try {
        if (!shown || (!document.hidden && (await this.#ask("revision")).revision !== shown)) {
          const scene = await this.#ask("graph");
          onScene(scene);
          shown = scene.revision;
        }
        onConnection("● live");
      } catch (error) {
        onConnection("○ offline", error.message);
      }
      await new Promise((resume) => setTimeout(resume, POLL_MS));
    }
  }

  async #ask(route, body) {
    const token = new URLSearchParams(location.hash.slice(1)).get("token");
    const response = await fetch(`api/${route}`, {
      method: body ? "POST" : "GET",
      headers: token ? { Authorization: `Bearer ${token}` } : {},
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

  constructor({ made_at, scene, details }) {
    Object.assign(this, { madeAt: made_at, scene, detailsById: new Map(details) });
  }

  async details(nodeId, time) {
    if (time) throw new Error("A report holds the evidence and proofs of its last moment only.");
    if (!this.detailsById.has(nodeId)) throw new Error("This report had no room for this node.");
    return this.detailsById.get(nodeId);
  }

  watch(onScene, onConnection) {
    onScene(this.scene);
    onConnection(`report of ${localTime(this.madeAt)}`);
  }
}
