// The keyboard, the mouse and fingers. Keys go by their place, so W A S D stay together in any layout.
// A button on the screen stands for the key that it names in `data-key` or `data-hold`.

/** @import { Viewer } from "#viewer" */
import { element } from "#hud";
import { Stick } from "#stick";

const DEGREES_PER_MOUSE_PIXEL = 0.15;
const DEGREES_PER_FINGER_PIXEL = 0.35;
const DEGREES_PER_SECOND = 140;
/** How many times faster Shift flies. */
const HASTE = 4;
/** A pointer that moves farther than this while it is down has dragged. */
const CLICK_PIXELS = 4;

/** @typedef {(click: { x: number, y: number, isMouse: boolean }) => unknown} Click */

/** @param {HTMLElement} canvas */
export const lockMouse = (canvas) => Promise.resolve(canvas.requestPointerLock?.()).catch(() => {});

export class Controls {
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<string>} Keys that went down since the last tick, so that a quick tap is not lost. */
  #tapped = new Set();
  #stick = new Stick(element("stick"), element("knob"));

  /**
   * @param {HTMLElement} canvas
   * @param {Viewer} viewer
   * @param {Record<string, () => void>} actions What single key presses do.
   * @param {Click} click What a click or a tap on the picture does.
   */
  constructor(canvas, viewer, actions, click = ({ isMouse }) => isMouse && lockMouse(canvas)) {
    this.viewer = viewer;
    this.#listenToKeys(actions);
    this.#listenToButtons(actions);
    lookAround(canvas, viewer, click);
  }

  /**
   * Moves the viewer by what is held, for some seconds.
   * @param {number} seconds
   */
  move(seconds) {
    const { viewer } = this;
    /** @param {string[]} codes */
    const down = (...codes) => Number(codes.some((code) => this.#held.has(code) || this.#tapped.has(code)));
    const haste = viewer.flying && down("ShiftLeft", "ShiftRight") ? HASTE : 1;
    const speed = viewer.level.physics.topSpeed * haste;
    viewer.turn(0, (down("ArrowLeft") - down("ArrowRight")) * DEGREES_PER_SECOND * seconds);
    const ticked = viewer.advance(seconds, {
      forward: speed * (down("KeyW", "ArrowUp") - down("KeyS", "ArrowDown") + this.#stick.forward),
      side: speed * (down("KeyD") - down("KeyA") + this.#stick.side),
      up: speed * (down("Space") - down("KeyQ")),
      jump: down("Space") > 0,
    });
    if (ticked) this.#tapped.clear();
  }

  /** @param {string} code */
  #press(code) {
    this.#held.add(code);
    this.#tapped.add(code);
  }

  /** @param {Record<string, () => void>} actions */
  #listenToKeys(actions) {
    addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (/^(Arrow|Space)/.test(event.code)) event.preventDefault();
      this.#press(event.code);
      if (!event.repeat) actions[event.code]?.();
    });
    addEventListener("keyup", (event) => this.#held.delete(event.code));
    addEventListener("blur", () => this.#held.clear());
  }

  /** @param {Record<string, () => void>} actions */
  #listenToButtons(actions) {
    for (const button of document.querySelectorAll("button")) {
      const { key, hold } = button.dataset;
      button.addEventListener("click", () => {
        // With the focus on it, the jump key would press it again.
        button.blur();
        if (key) actions[key]();
      });
      if (!hold) continue;
      button.addEventListener("pointerdown", (event) => {
        button.setPointerCapture(event.pointerId);
        this.#press(hold);
      });
      button.addEventListener("lostpointercapture", () => this.#held.delete(hold));
      button.addEventListener("contextmenu", (event) => event.preventDefault());
    }
  }
}

/**
 * A locked mouse looks around. So does dragging, with a finger or where no lock is allowed.
 * @param {HTMLElement} canvas
 * @param {Viewer} viewer
 * @param {Click} click
 */
function lookAround(canvas, viewer, click) {
  /** @type {PointerEvent | undefined} The last event of the pointer that drags. */
  let last;
  let isMouse = true;
  let dragged = 0;
  /** @type {(right: number, down: number) => void} */
  const look = (right, down) => {
    const degrees = isMouse ? DEGREES_PER_MOUSE_PIXEL : DEGREES_PER_FINGER_PIXEL;
    viewer.turn(down * degrees, -right * degrees);
  };
  canvas.addEventListener("pointerdown", (event) => {
    last = event;
    dragged = 0;
    isMouse = event.pointerType === "mouse";
  });
  canvas.addEventListener("pointermove", (event) => {
    if (document.pointerLockElement === canvas) {
      look(event.movementX, event.movementY);
    } else if (event.pointerId === last?.pointerId && event.buttons !== 0) {
      // Not every browser gives a finger's `movementX`.
      look(event.clientX - last.clientX, event.clientY - last.clientY);
      dragged += Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    }
  });
  addEventListener("pointerup", (event) => {
    if (event.pointerId === last?.pointerId) last = undefined;
  });
  canvas.addEventListener("click", (event) => {
    const isLocked = document.pointerLockElement === canvas;
    const [x, y] = isLocked ? [innerWidth / 2, innerHeight / 2] : [event.clientX, event.clientY];
    if (dragged <= CLICK_PIXELS) click({ x, y, isMouse });
  });
}
