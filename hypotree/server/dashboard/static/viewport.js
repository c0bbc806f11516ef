// Pan and zoom, by mouse, touch and keyboard.

const MARGIN = 28;
const SCALE = {
  least: 0.01,
  legible: 0.4,
  opening: 0.62,
  comfortable: 0.85,
  fitted: 1.15,
  most: 2.5,
};
const DRAG_PIXELS = 4;
// A graph of up to so many nodes opens large enough to read, even if it then does not fit.
const FEW_NODES = 60;

export class Viewport {
  #x = 0;
  #y = 0;
  #scale = 1;
  #bounds = null;
  #isSmall = false;
  #followsBounds = true;
  #pointers = new Map();
  #travelled = 0;

  constructor(frame, world) {
    Object.assign(this, { frame, world });
    frame.addEventListener("wheel", (event) => this.#onWheel(event), { passive: false });
    frame.addEventListener("pointerdown", (event) => this.#onPress(event));
    addEventListener("pointermove", (event) => this.#onMove(event));
    for (const end of ["pointerup", "pointercancel"]) {
      addEventListener(end, (event) => this.#pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.#followsBounds && this.#open()).observe(frame);
  }

  get aspect() {
    return this.#size.width / this.#size.height || 1;
  }

  /** A drag ends in a click too, which should choose nothing. */
  get wasDragged() {
    return this.#travelled > DRAG_PIXELS;
  }

  /** The whole graph stays in view as it grows, until the user moves it. */
  setBounds(bounds, nodeCount) {
    [this.#bounds, this.#isSmall] = [bounds, nodeCount <= FEW_NODES];
    if (this.#followsBounds) this.#open();
  }

  /** Moves along with a box that the layout has moved. */
  follow(from, to) {
    this.pan((from.x - to.x) * this.#scale, (from.y - to.y) * this.#scale);
  }

  #open() {
    this.fit();
    if (!(this.#isSmall && this.#scale < SCALE.legible)) return;
    this.#moveTo(MARGIN / 2, MARGIN / 2, SCALE.opening);
    this.#followsBounds = true;
  }

  fit() {
    if (!(this.#bounds && this.#size.width)) return;
    const room = (side) => (this.#size[side] - 2 * MARGIN) / this.#bounds[side];
    this.#centre(
      this.#bounds,
      Math.max(SCALE.least, Math.min(room("width"), room("height"), SCALE.fitted)),
    );
    this.#followsBounds = true;
  }

  /** Moves only if the box cannot be read where it is. */
  reveal(box) {
    const [left, top] = [this.#x + box.x * this.#scale, this.#y + box.y * this.#scale];
    const isInside =
      left >= 0 &&
      left + box.width * this.#scale <= this.#size.width &&
      top >= 0 &&
      top + box.height * this.#scale <= this.#size.height;
    if (this.#scale < SCALE.legible) this.#centre(box, SCALE.comfortable);
    else if (!isInside) this.#centre(box, this.#scale);
  }

  pan(dx, dy) {
    this.#moveTo(this.#x + dx, this.#y + dy, this.#scale);
  }

  zoom(factor, x = this.#size.width / 2, y = this.#size.height / 2) {
    const scale = Math.min(SCALE.most, Math.max(SCALE.least, this.#scale * factor));
    const ratio = scale / this.#scale;
    this.#moveTo(x - (x - this.#x) * ratio, y - (y - this.#y) * ratio, scale);
  }

  get #size() {
    return this.frame.getBoundingClientRect();
  }

  #centre({ x, y, width, height }, scale) {
    const size = this.#size;
    this.#moveTo(
      size.width / 2 - (x + width / 2) * scale,
      size.height / 2 - (y + height / 2) * scale,
      scale,
    );
  }

  #moveTo(x, y, scale) {
    [this.#x, this.#y, this.#scale, this.#followsBounds] = [x, y, scale, false];
    this.world.setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
    this.frame.classList.toggle("far", scale < SCALE.legible);
  }

  #zoomAt(factor, { clientX, clientY }) {
    this.zoom(factor, clientX - this.#size.left, clientY - this.#size.top);
  }

  #onWheel(event) {
    event.preventDefault();
    // A pinch on a touchpad arrives as small steps with Ctrl held.
    this.#zoomAt(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event);
  }

  #onPress(event) {
    if (event.button) return;
    this.#pointers.set(event.pointerId, event);
    this.#travelled = 0;
  }

  #onMove(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    this.#pointers.set(event.pointerId, event);
    const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.#travelled += distance(event, last);
    const other = [...this.#pointers.values()].find((pointer) => pointer !== event);
    if (other) this.#zoomAt(distance(event, other) / (distance(last, other) || 1), other);
    else if (this.wasDragged) this.pan(event.clientX - last.clientX, event.clientY - last.clientY);
  }
}
