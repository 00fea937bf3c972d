// Finds the face that a line of sight meets.

/** @import { Face, Level } from "#map" */
/** @import { Vector } from "#vector" */
import { polygons } from "#map";
import { isDoorOpen } from "#surfaces";
import { ZERO, add, along, cross, dot, subtract } from "#vector";

/**
 * The nearest face that is drawn, and the point on it.
 * @param {Level} level
 * @param {Vector} eye
 * @param {Vector} way
 */
export function pick(level, eye, way) {
  const open = new Set(level.entities.map(({ door, bounds }) => bounds && isDoorOpen(bounds, eye) && door));
  /** @type {Face | undefined} */
  let face;
  let nearest = Infinity;
  for (const candidate of level.faces) {
    if (open.has(candidate.model)) continue;
    for (const outline of polygons(level, candidate)) {
      const distance = distanceTo(outline, eye, way);
      if (distance < nearest) [face, nearest] = [candidate, distance];
    }
  }
  return face && { face, point: along(eye, way, nearest) };
}

/**
 * How many times `way` it is to the front of a polygon. Infinite if the line passes it by.
 * @param {Vector[]} outline Clockwise from its front.
 * @param {Vector} eye
 * @param {Vector} way
 */
function distanceTo(outline, eye, way) {
  const arms = outline.map((corner) => subtract(corner, eye));
  let normal = ZERO;
  for (const [at, arm] of arms.entries()) {
    // The plane through the eye and an edge. The line must be inside all of them.
    const fan = cross(arm, arms[(at + 1) % arms.length]);
    if (dot(fan, way) < 0) return Infinity;
    normal = add(normal, fan);
  }
  const distance = dot(normal, arms[0]) / dot(normal, way);
  return distance > 0 ? distance : Infinity;
}
