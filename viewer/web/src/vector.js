// Vectors and boxes. Sums run in the same order as in Rust, so that both round alike.

/** @typedef {readonly [number, number, number]} Vector */
/** @typedef {readonly [Vector, Vector]} Box The lowest corner and the highest. */

/** @type {Vector} */
export const ZERO = [0, 0, 0];

/** @type {(a: Vector, b: Vector) => Vector} */
export const add = (a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]];

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => [a[0] - b[0], a[1] - b[1], a[2] - b[2]];

/** @type {(a: Vector, factor: number) => Vector} */
export const scale = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vector, way: Vector, amount: number) => Vector} */
export const along = (a, way, amount) => add(a, scale(way, amount));

/** @type {(a: Vector, height: number) => Vector} */
export const raise = (a, height) => [a[0], a[1], a[2] + height];

/** @type {(a: Vector, z: number) => Vector} */
export const withZ = (a, z) => [a[0], a[1], z];

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

/** @type {(a: Vector) => number} */
export const lengthSquared = (a) => dot(a, a);

/** @type {(a: Vector) => number} */
export const length = (a) => Math.sqrt(lengthSquared(a));

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * Whether a box, grown by a margin, touches the box around a segment.
 * @param {Box} box
 * @param {Vector} start
 * @param {Vector} end
 */
export function touches([min, max], start, end, margin = 0) {
  for (let axis = 0; axis < 3; axis++) {
    if (Math.max(start[axis], end[axis]) < min[axis] - margin) return false;
    if (Math.min(start[axis], end[axis]) > max[axis] + margin) return false;
  }
  return true;
}

/**
 * Exact at multiples of 90 degrees.
 * @param {number} degrees
 */
function sinCos(degrees) {
  const rest = degrees % 360;
  const turn = rest < 0 ? rest + 360 : rest;
  const pair = [Math.sin(turn * (Math.PI / 180)), Math.cos(turn * (Math.PI / 180))];
  return turn % 90 === 0 ? pair.map(Math.round) : pair;
}

/**
 * The unit vector at a yaw and an elevation above the horizon, in degrees.
 * @param {number} yaw
 * @param {number} elevation
 * @returns {Vector}
 */
export function direction(yaw, elevation) {
  const [sin, cos] = sinCos(yaw);
  const [up, across] = sinCos(elevation);
  return [cos * across, sin * across, up];
}
