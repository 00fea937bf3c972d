// Carries a velocity out against the hull. The twin of inspect/src/movement/slide.rs, which gives the reasons.

/** @import { Level } from "#map" */
/** @import { Player } from "#movement" */
/** @import { Vector } from "#vector" */
/** @import { Stop } from "#world" */
import { ZERO, along, cross, dot, length, lengthSquared, raise, scale, subtract, withZ } from "#vector";
import { BACK_OFF, trace } from "#world";

const MOST_BUMPS = 5;
const GRAZING_SPEED = 1e-6;
const PARALLEL = 1e-9;

/**
 * Slides along the floor, and again from a step higher, and takes whichever gets further.
 * @param {Level} level
 * @param {Player} start
 * @returns {Player}
 */
export function walk(level, start) {
  const { tick, stepHeight, floorNormal } = level.physics;
  const straight = trace(level, start.origin, along(start.origin, start.velocity, tick));
  if (straight.fraction === 1) return { ...start, origin: straight.end };
  const low = slide(level, start);
  const high = slide(level, { ...start, origin: trace(level, start.origin, raise(start.origin, stepHeight)).end });
  const landing = trace(level, high.origin, raise(high.origin, -stepHeight));
  /** @param {Vector} origin */
  const gain = (origin) => lengthSquared(withZ(subtract(origin, start.origin), 0));
  if (landing.normal[2] < floorNormal || gain(landing.end) < gain(low.origin)) return low;
  return { ...high, origin: landing.end, velocity: withZ(high.velocity, low.velocity[2]) };
}

/**
 * A swimmer comes down on its goal from just over a step above it, if there is room.
 * @param {Level} level
 * @param {Player} player
 * @returns {Player}
 */
export function swim(level, player) {
  const goal = along(player.origin, player.velocity, level.physics.tick);
  const descent = trace(level, raise(goal, level.physics.stepHeight + 1), goal);
  return descent.stuck ? slide(level, player) : { ...player, origin: descent.end };
}

/**
 * Moves for a tick, turned along each surface in the way.
 * @param {Level} level
 * @param {Player} start
 * @returns {Player}
 */
export function slide(level, start) {
  let { origin, velocity } = start;
  let time = level.physics.tick;
  /** @type {Vector[]} */
  let touching = [];
  for (let bump = 0; bump < MOST_BUMPS; bump++) {
    const stop = trace(level, origin, along(origin, velocity, time));
    if (stop.stuck) {
      velocity = ZERO;
      break;
    }
    if (length(subtract(stop.end, origin)) > BACK_OFF) touching = [];
    origin = standOff(level, stop);
    if (stop.fraction === 1) break;
    touching.push(stop.normal);
    time -= time * stop.fraction;
    velocity = deflected(start.velocity, touching);
  }
  return { ...start, origin, velocity: start.climbingOut ? start.velocity : velocity };
}

/**
 * Renews the gap to the surface that stopped the player.
 * @param {Level} level
 * @param {Stop} stop
 */
function standOff(level, { end, normal, gap }) {
  if (gap >= BACK_OFF / 2) return end;
  return trace(level, end, along(end, normal, BACK_OFF - gap)).end;
}

/**
 * The most of a velocity that enters none of the planes: along one of them, or along the crease of two.
 * @param {Vector} velocity
 * @param {Vector[]} normals
 */
function deflected(velocity, normals) {
  let best = ZERO;
  /** @param {Vector} way */
  const consider = (way) => {
    const isFree = normals.every((normal) => dot(way, normal) > -GRAZING_SPEED);
    if (isFree && lengthSquared(way) > lengthSquared(best)) best = way;
  };
  for (const [index, normal] of normals.entries()) {
    consider(along(velocity, normal, -dot(velocity, normal) / lengthSquared(normal)));
    for (const earlier of normals.slice(0, index)) {
      const crease = cross(earlier, normal);
      if (length(crease) > PARALLEL) consider(scale(crease, dot(velocity, crease) / lengthSquared(crease)));
    }
  }
  return best;
}
