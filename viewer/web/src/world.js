// Questions about the map's trees. The twin of inspect/src/movement/world.rs.

/** @import { Level } from "#map" */
/** @import { Vector } from "#vector" */
import { ZERO, along, dot, scale, subtract, touches } from "#vector";

/** @typedef {{ fraction: number, end: Vector, normal: Vector, stuck: boolean }} Stop */

export const [EMPTY, SOLID, WATER, SLIME, LAVA] = [-1, -2, -3, -4, -5];
const BACK_OFF = 1 / 32;

/** @type {(level: Level, plane: number) => Vector} */
const normalOf = ({ planes }, plane) => [planes[plane * 4], planes[plane * 4 + 1], planes[plane * 4 + 2]];

/** @type {(level: Level, plane: number, point: Vector) => number} */
const heightAbove = (level, plane, point) => dot(normalOf(level, plane), point) - level.planes[plane * 4 + 3];

/**
 * @param {Level} level
 * @param {Vector} point
 */
export function leafAt(level, point) {
  let at = level.root;
  while (at >= 0) at = level.nodes[at * 3 + (heightAbove(level, level.nodes[at * 3], point) < 0 ? 2 : 1)];
  return ~at;
}

/** @type {(level: Level, point: Vector) => number} */
export const contentsAt = (level, point) => level.leafs[leafAt(level, point) * 4];

/**
 * The leafs in a leaf's PVS.
 * @param {Level} level
 * @param {number} leaf
 */
export function visibleLeafs({ leafs, visibility, visleafs }, leaf) {
  let at = leafs[leaf * 4 + 1];
  if (leaf === 0 || at < 0) return Array.from({ length: visleafs }, (_, index) => index + 1);
  const visible = [];
  for (let first = 1; first <= visleafs && at < visibility.length; ) {
    const bits = visibility[at++];
    for (let bit = 0; bit < 8; bit++) if ((bits >> bit) & 1 && first + bit <= visleafs) visible.push(first + bit);
    first += bits === 0 ? 8 * visibility[at++] : 8;
  }
  return visible;
}

/**
 * Moves the player's box along a segment, and stops it just short of what it meets.
 * @param {Level} level
 * @param {Vector} start
 * @param {Vector} end
 * @returns {Stop}
 */
export function trace(level, start, end) {
  const near = level.obstacles.filter((obstacle) => touches(obstacle.reach, start, end));
  let stop = { fraction: 1, end, normal: ZERO, stuck: false };
  for (const { root, origin } of [{ root: level.clipRoot, origin: ZERO }, ...near]) {
    const hit = firstSolid(level, root, subtract(start, origin), subtract(end, origin));
    if (!hit) continue;
    if (!hit.normal) return { fraction: 0, end: start, normal: ZERO, stuck: true };
    const fraction = Math.max(hit.near - BACK_OFF / Math.abs(dot(hit.normal, subtract(start, end))), 0);
    if (fraction < stop.fraction) {
      stop = { fraction, end: along(start, subtract(end, start), fraction), normal: hit.normal, stuck: false };
    }
  }
  return stop;
}

/**
 * Where a segment first enters solid, and the plane that it crossed there.
 * @param {Level} level
 * @param {number} root
 * @param {Vector} start
 * @param {Vector} end
 */
function firstSolid(level, root, start, end) {
  /** @type {{ at: number, near: number, far: number, normal?: Vector }[]} */
  const pending = [{ at: root, near: 0, far: 1 }];
  for (let stretch = pending.pop(); stretch; stretch = pending.pop()) {
    const { near, normal } = stretch;
    let { at, far } = stretch;
    while (at >= 0) {
      const plane = level.clipnodes[at * 3];
      const facing = normalOf(level, plane);
      const [height, climb] = [heightAbove(level, plane, start), dot(facing, subtract(end, start))];
      const behind = height + climb * near < 0;
      if (behind !== height + climb * far < 0) {
        const crossing = Math.min(Math.max(-height / climb, near), far);
        // Where planes meet on the segment, the one that began this stretch is the surface.
        const crossed = (crossing > near ? undefined : normal) ?? scale(facing, behind ? -1 : 1);
        pending.push({ at: level.clipnodes[at * 3 + (behind ? 1 : 2)], near: crossing, far, normal: crossed });
        far = crossing;
      }
      at = level.clipnodes[at * 3 + (behind ? 2 : 1)];
    }
    if (at === SOLID && (far - near > 1e-12 || !normal)) return stretch;
  }
  return undefined;
}
