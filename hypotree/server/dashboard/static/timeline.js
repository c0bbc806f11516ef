// The time slider. It has a stop for each moment at which something was logged.

import { byId } from "./dom.js";
import { localTime } from "./words.js";

export class Timeline {
  #moments = [];
  #slider = byId("time");

  constructor(onTravel) {
    this.#slider.addEventListener("input", () =>
      onTravel(this.#moments[this.#slider.value] ?? null),
    );
    byId("now").addEventListener("click", () => onTravel(null));
  }

  setMoments(moments) {
    this.#moments = moments.slice(0, -1); // The last one is now.
    this.#slider.max = this.#moments.length;
    this.#slider.disabled = !this.#moments.length;
  }

  show(time) {
    const stop = time ? this.#moments.indexOf(time) : this.#moments.length;
    this.#slider.value = stop;
    this.#slider.setAttribute("aria-valuetext", time ? localTime(time) : "now");
    byId("moment").textContent = `${stop + 1} of ${this.#moments.length + 1}`;
    byId("now").disabled = !time;
  }
}
