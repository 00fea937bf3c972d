// What is where, and what stops the player. The twin of inspect/src/movement/world.rs.

/** @import { Level } from "#map" */
/** @import { Vector } from "#vector" */
import { fillingAt, firstGrownSolid } from "#solids";
import { ZERO, along, dot, scale, subtract, touches } from "#vector";

/**
 * @typedef {object} Stop
 * @property {number} fraction
 * @property {Vector} end
 * @property {Vector} normal Zero if it met nothing.
 * @property {number} gap How far it is from what it met.
 * @property {boolean} stuck Whether it started in solid.
 */

export const [EMPTY, SOLID, WATER, SLIME, LAVA] = [-1, -2, -3, -4, -5];
/** How far short of a surface the player stops. */
export const BACK_OFF = 1 / 32;
/** Rounding can put a stretch this short in a leaf that the segment only touches. */
const NO_LENGTH = 1e-12;

/**
 * The number of the leaf that holds a point.
 * @param {Pick<Level, "root" | "nodes">} tree
 * @param {Vector} point
 */
export function leafAt({ root, nodes }, point) {
  let at = root;
  while (at >= 0) {
    const { normal, dist, front, back } = nodes[at];
    at = dot(normal, point) - dist < 0 ? back : front;
  }
  return ~at;
}

/**
 * What fills a point: the world's contents, or where that is empty a pool's.
 * @param {Level} level
 * @param {Vector} point
 */
export function contentsAt(level, point) {
  const { leafs, nodes, pools } = level;
  const leaf = leafAt(level, point);
  let contents = level.volumes.inLeaf.length > 0 ? (fillingAt(level, leaf, point) ?? EMPTY) : leafs[leaf].contents;
  for (const { root, origin, filling } of pools) {
    if (contents !== EMPTY) break;
    const inside = leafs[leafAt({ root, nodes }, subtract(point, origin))].contents;
    contents = inside === SOLID ? filling : inside;
  }
  return contents;
}

/**
 * Whether the player's box is clear of all solids.
 * @param {Level} level
 * @param {Vector} origin
 */
export const fits = (level, origin) => !trace(level, origin, origin).stuck;

/**
 * Moves the player's box along a segment, and stops it just short of what it meets.
 * @param {Level} level
 * @param {Vector} start
 * @param {Vector} end
 */
export function trace(level, start, end) {
  let stop = traceModel(level, level.clipRoot, ZERO, start, end);
  for (const { root, origin, reach } of level.obstacles) {
    if (!touches(reach, start, end)) continue;
    const other = traceModel(level, root, origin, start, end);
    if (other.stuck || other.fraction < stop.fraction) stop = other;
  }
  return stop;
}

/**
 * @param {Level} level
 * @param {number} root
 * @param {Vector} origin
 * @param {Vector} start
 * @param {Vector} end
 * @returns {Stop}
 */
function traceModel(level, root, origin, start, end) {
  const clear = { fraction: 1, end, normal: ZERO, gap: BACK_OFF, stuck: false };
  const [from, to] = [subtract(start, origin), subtract(end, origin)];
  const hit = level.brushBox ? firstGrownSolid(level, level.brushBox, root, from, to) : firstSolid(level, root, from, to);
  if (!hit) return clear;
  if (!hit.normal) return { ...clear, fraction: 0, end: start, stuck: true };
  const approach = Math.abs(dot(hit.normal, subtract(start, end)));
  const fraction = Math.max(hit.near - BACK_OFF / approach, 0);
  return {
    fraction,
    end: along(start, subtract(end, start), fraction),
    normal: hit.normal,
    gap: (hit.near - fraction) * approach,
    stuck: false,
  };
}

/**
 * Where a segment first enters solid, and the normal of the plane that it crossed there.
 * @param {Level} level
 * @param {number} root
 * @param {Vector} start
 * @param {Vector} end
 */
function firstSolid({ clipnodes }, root, start, end) {
  const way = subtract(end, start);
  /** @type {{ at: number, near: number, far: number, normal?: Vector }[]} */
  const pending = [{ at: root, near: 0, far: 1 }];
  for (let stretch = pending.pop(); stretch; stretch = pending.pop()) {
    const { near, normal } = stretch;
    let { at, far } = stretch;
    while (at >= 0) {
      const node = clipnodes[at];
      const height = dot(node.normal, start) - node.dist;
      const climb = dot(node.normal, way);
      const startsBehind = height + climb * near < 0;
      const endsBehind = height + climb * far < 0;
      if (startsBehind !== endsBehind) {
        const crossing = Math.min(Math.max(-height / climb, near), far);
        // Where planes meet on the segment, the one that began this stretch is the surface.
        const crossed = normal && crossing === near ? normal : scale(node.normal, startsBehind ? -1 : 1);
        pending.push({ at: endsBehind ? node.back : node.front, near: crossing, far, normal: crossed });
        far = crossing;
      }
      at = startsBehind ? node.back : node.front;
    }
    if (at === SOLID && (far - near > NO_LENGTH || !normal)) return stretch;
  }
  return undefined;
}
