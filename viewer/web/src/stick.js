// The stick that a thumb moves with.

/** The share of the pad's radius at which the stick is pushed all the way. */
const FULL_PUSH = 0.6;

export class Stick {
  /** These two run from -1 to 1. */
  forward = 0;
  side = 0;

  /**
   * @param {HTMLElement} pad
   * @param {HTMLElement} knob
   */
  constructor(pad, knob) {
    this.pad = pad;
    this.knob = knob;
    pad.addEventListener("pointerdown", (event) => {
      pad.setPointerCapture(event.pointerId);
      this.#follow(event);
    });
    pad.addEventListener("pointermove", (event) => {
      if (pad.hasPointerCapture(event.pointerId)) this.#follow(event);
    });
    pad.addEventListener("lostpointercapture", () => this.#push(0, 0));
  }

  get #reach() {
    return (this.pad.clientWidth / 2) * FULL_PUSH;
  }

  /** @param {PointerEvent} event */
  #follow({ clientX, clientY }) {
    const { left, top, width, height } = this.pad.getBoundingClientRect();
    const right = clientX - (left + width / 2);
    const up = top + height / 2 - clientY;
    const full = Math.max(Math.hypot(right, up), this.#reach);
    this.#push(up / full, right / full);
  }

  /**
   * @param {number} forward
   * @param {number} side
   */
  #push(forward, side) {
    this.forward = forward;
    this.side = side;
    this.knob.style.translate = `${side * this.#reach}px ${-forward * this.#reach}px`;
  }
}
