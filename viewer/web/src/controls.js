// The keyboard and the mouse. Keys go by their place, so W A S D stay together in any layout.

/** @import { Viewer } from "#viewer" */
import { TOP_SPEED } from "#movement";

const DEGREES_PER_PIXEL = 0.15;
const DEGREES_PER_SECOND = 140;

/**
 * Listens for input, and gives a function that moves the viewer by it for some seconds.
 * @param {HTMLElement} canvas
 * @param {Viewer} viewer
 * @param {Record<string, () => void>} actions What single key presses do.
 */
export function listen(canvas, viewer, actions) {
  /** @type {Set<string>} */
  const held = new Set();
  /** @type {Set<string>} Keys that went down since the last tick, so that a quick tap is not lost. */
  const tapped = new Set();
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (/^(Arrow|Space)/.test(event.code)) event.preventDefault();
    held.add(event.code);
    tapped.add(event.code);
    if (!event.repeat) actions[event.code]?.();
  });
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => held.clear());

  // Dragging still looks around where the browser will not lock the pointer.
  canvas.addEventListener("click", () => Promise.resolve(canvas.requestPointerLock?.()).catch(() => {}));
  canvas.addEventListener("pointermove", (event) => {
    if (document.pointerLockElement !== canvas && event.buttons === 0) return;
    viewer.turn(event.movementY * DEGREES_PER_PIXEL, -event.movementX * DEGREES_PER_PIXEL);
  });

  /** @param {string[]} codes */
  const down = (...codes) => Number(codes.some((code) => held.has(code) || tapped.has(code)));
  /** @param {number} seconds */
  return (seconds) => {
    const speed = TOP_SPEED * (viewer.flying && down("ShiftLeft", "ShiftRight") ? 4 : 1);
    viewer.turn(0, (down("ArrowLeft") - down("ArrowRight")) * DEGREES_PER_SECOND * seconds);
    const keys = {
      forward: speed * (down("KeyW", "ArrowUp") - down("KeyS", "ArrowDown")),
      side: speed * (down("KeyD") - down("KeyA")),
      up: speed * (down("Space") - down("KeyQ")),
      jump: down("Space") > 0,
    };
    if (viewer.advance(seconds, keys)) tapped.clear();
  };
}
