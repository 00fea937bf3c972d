// What stops the player in a game without clip hulls: convex solids that Rust has grown by the player's box.
// The twin of common/src/bsp/collision/brushes.rs.

/** @import { Level } from "#map" */
/** @import { Box, Vector } from "#vector" */
import { add, dot, scale, subtract } from "#vector";

/** @typedef {{ near: number, normal?: Vector }} Hit Without a normal, the segment starts inside. */

/** A box this near to a node's plane may touch what lies beyond it. */
const NEAR = 1;

/**
 * Where a segment first enters a solid.
 * @param {Level} level
 * @param {Box} box
 * @param {number} root
 * @param {Vector} start
 * @param {Vector} end
 */
export function firstGrownSolid(level, box, root, start, end) {
  const { inLeaf, planes } = level.solids;
  const numbers = new Set(leafsTouched(level, box, root, start, end).flatMap((leaf) => [...inLeaf[leaf]]));
  /** @type {Hit | undefined} */
  let first;
  for (const number of [...numbers].sort((a, b) => a - b)) {
    const hit = enter(planes[number], start, end);
    if (hit && !hit.normal && number < level.firstFacet) return hit;
    if (hit?.normal && (!first || hit.near < first.near)) first = hit;
  }
  return first;
}

/**
 * The contents of the first solid that holds a point of a leaf. Rust has listed the strongest first.
 * @param {Level} level
 * @param {number} leaf
 * @param {Vector} point
 */
export function fillingAt({ volumes, fillings }, leaf, [x, y, z]) {
  /** @param {Float64Array} planes */
  const holds = (planes) => {
    for (let at = 0; at < planes.length; at += 4) {
      if (planes[at] * x + planes[at + 1] * y + planes[at + 2] * z - planes[at + 3] > 0) return false;
    }
    return true;
  };
  const number = volumes.inLeaf[leaf].find((number) => holds(volumes.planes[number]));
  return number === undefined ? undefined : fillings[number];
}

/**
 * Where a segment first comes behind all of some outward planes. One that only touches stays out.
 * @param {Float64Array} planes
 * @param {Vector} start
 * @param {Vector} end
 */
function enter(planes, start, end) {
  if (planes.length === 0) return undefined;
  /** @type {Hit} */
  let entry = { near: 0 };
  let exit = 1;
  for (let at = 0; at < planes.length; at += 4) {
    /** @type {Vector} */
    const normal = [planes[at], planes[at + 1], planes[at + 2]];
    const from = dot(normal, start) - planes[at + 3];
    const to = dot(normal, end) - planes[at + 3];
    if (from >= 0 && to >= 0) return undefined;
    const crossing = from / (from - to);
    if (from >= 0 && (!entry.normal || crossing > entry.near)) entry = { near: crossing, normal };
    else if (to >= 0) exit = Math.min(crossing, exit);
  }
  return entry.near < exit || !entry.normal ? entry : undefined;
}

/**
 * The leafs that a box may touch on its way.
 * @param {Level} level
 * @param {Box} box
 * @param {number} root
 * @param {Vector} start
 * @param {Vector} end
 */
export function leafsTouched({ nodes }, [min, max], root, start, end) {
  const [middle, half, way] = [add(start, scale(add(min, max), 0.5)), scale(subtract(max, min), 0.5), subtract(end, start)];
  const leafs = [];
  const pending = [{ at: root, near: 0, far: 1 }];
  for (let stretch = pending.pop(); stretch; stretch = pending.pop()) {
    const { at, near, far } = stretch;
    if (at < 0) {
      leafs.push(~at);
      continue;
    }
    const { normal, dist, front, back } = nodes[at];
    const reach = dot([Math.abs(normal[0]), Math.abs(normal[1]), Math.abs(normal[2])], half) + NEAR;
    for (const sign of [1, -1]) {
      // Each child gets the stretch along which the box reaches into its side.
      const depth = sign * (dot(normal, middle) - dist) + reach;
      const gain = sign * dot(normal, way);
      const [startsIn, endsIn] = [depth + gain * near >= 0, depth + gain * far >= 0];
      if (!startsIn && !endsIn) continue;
      pending.push({ at: sign > 0 ? front : back, near: startsIn ? near : -depth / gain, far: endsIn ? far : -depth / gain });
    }
  }
  return leafs;
}
