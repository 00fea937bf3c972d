// QuakeWorld's player movement, with each game's numbers. The twin of inspect/src/movement/step.rs, which gives the reasons;
// test/movement.test.js holds the two together.

/** @import { Level } from "#map" */
/** @import { Vector } from "#vector" */
import { slide, swim, walk } from "#slide";
import { ZERO, add, along, clamp, direction, dot, length, raise, scale, touches, withZ } from "#vector";
import { EMPTY, LAVA, SLIME, SOLID, WATER, contentsAt, fits, trace } from "#world";

/** @typedef {{ forward: number, side: number, up: number, jump: boolean, pitch: number, yaw: number }} Command */

/**
 * @typedef {object} Player
 * @property {Vector} origin
 * @property {Vector} velocity
 * @property {boolean} onGround
 * @property {boolean} onLadder
 * @property {number} waterLevel 0 when dry; 1, 2 and 3 for liquid at the feet, waist and eyes.
 * @property {number} [teleported] The yaw of the destination.
 * @property {boolean} jumpHeld
 * @property {boolean} climbingOut
 */

const WAIST_DEEP = 2;
const AT_REST = 1;
const TOUCH = 1;
const WEDGED = 0.05;
const NUDGES = [0, -1, 1];

/**
 * A player at rest.
 * @param {Vector} origin
 * @returns {Player}
 */
export function playerAt(origin) {
  return { origin, velocity: ZERO, onGround: false, onLadder: false, waterLevel: 0, jumpHeld: false, climbingOut: false };
}

/** @param {Player} player */
export const swims = (player) => player.waterLevel >= WAIST_DEEP;

/**
 * The player one tick later.
 * @param {Level} level
 * @param {Player} before
 * @param {Command} command
 */
export function step(level, before, command) {
  /** @type {Player} */
  const start = { ...before, teleported: undefined, onLadder: false };
  findFooting(level, start);
  climbOut(level, start, command);
  jump(level, start, command);
  applyFriction(level, start);
  const velocity = ladderVelocity(level, start, command);
  const player = velocity ? slide(level, { ...start, velocity, onLadder: true }) : travel(level, start, command);
  player.origin = roomNear(level, player.origin) ?? before.origin;
  const teleporter = level.teleporters.find(({ reach }) => touches(reach, player.origin, player.origin));
  if (teleporter) {
    player.origin = teleporter.destination;
    player.velocity = scale(direction(teleporter.yaw, 0), level.physics.teleportSpeed);
    player.teleported = teleporter.yaw;
  } else {
    const pad = level.jumpPads.find(({ reach }) => touches(reach, player.origin, player.origin));
    if (pad) player.velocity = pad.velocity;
  }
  findFooting(level, player);
  return player;
}

/**
 * The place itself if the player fits there, or else one beside it or up to a step above.
 * @param {Level} level
 * @param {Vector} origin
 */
export function roomNear(level, origin) {
  for (let lift = 0; lift <= level.physics.stepHeight; lift++) {
    for (const x of NUDGES) {
      for (const y of NUDGES) {
        const place = add(origin, [x, y, lift]);
        if (fits(level, place)) return place;
      }
    }
  }
  return undefined;
}

/**
 * @param {Level} level
 * @param {Player} player
 */
function findFooting(level, player) {
  const { takeOffSpeed, floorNormal, feet, waist, eyeHeight } = level.physics;
  const below = trace(level, player.origin, raise(player.origin, -TOUCH));
  player.onGround =
    player.velocity[2] <= takeOffSpeed &&
    below.normal[2] > 0 &&
    (below.normal[2] >= floorNormal || isWedged(level, below.end));
  if (player.onGround) {
    player.origin = below.end;
    player.climbingOut = false;
  }
  player.waterLevel = 0;
  for (const height of [TOUCH - feet, waist, eyeHeight]) {
    if (![WATER, SLIME, LAVA].includes(contentsAt(level, raise(player.origin, height)))) break;
    player.waterLevel++;
  }
}

/**
 * @param {Level} level
 * @param {Vector} origin
 */
function isWedged(level, origin) {
  const falling = { ...playerAt(origin), velocity: withZ(ZERO, -TOUCH / level.physics.tick) };
  return origin[2] - slide(level, falling).origin[2] < WEDGED * TOUCH;
}

/**
 * @param {Level} level
 * @param {Player} player
 * @param {Command} command
 */
function climbOut(level, player, command) {
  const { takeOffSpeed, bankReach, bankHeights, leapSpeeds } = level.physics;
  const isDiving = player.velocity[2] < -takeOffSpeed;
  if (player.waterLevel === WAIST_DEEP && !player.climbingOut && !isDiving) {
    const ahead = direction(command.yaw, 0);
    const bank = along(player.origin, ahead, bankReach);
    const [low, high] = bankHeights.map((height) => contentsAt(level, raise(bank, height)));
    if (low === SOLID && high === EMPTY) {
      const [forward, up] = leapSpeeds;
      player.velocity = withZ(scale(ahead, forward), up);
      player.climbingOut = true;
      player.jumpHeld = true;
    }
  }
  if (player.velocity[2] <= 0) player.climbingOut = false;
}

/**
 * @param {Level} level
 * @param {Player} player
 * @param {Command} command
 */
function jump(level, player, command) {
  const { feet, waterRise, slimeRise, lavaRise, jumpSpeed } = level.physics;
  if (!command.jump) {
    player.jumpHeld = false;
  } else if (swims(player) && !player.climbingOut) {
    const liquid = contentsAt(level, raise(player.origin, TOUCH - feet));
    const rises = { [WATER]: waterRise, [SLIME]: slimeRise };
    player.onGround = false;
    player.velocity = withZ(player.velocity, rises[liquid] ?? lavaRise);
  } else if (player.onGround && !player.jumpHeld) {
    player.velocity = raise(player.velocity, jumpSpeed);
    player.onGround = false;
    player.jumpHeld = true;
  }
}

/**
 * @param {Level} level
 * @param {Player} player
 */
function applyFriction(level, player) {
  if (player.climbingOut) return;
  const speed = length(player.velocity);
  if (speed < AT_REST) {
    player.velocity = withZ(ZERO, player.velocity[2]);
  } else {
    const left = Math.max(speed - drag(level, player, speed) * level.physics.tick, 0);
    player.velocity = scale(player.velocity, left / speed);
  }
}

/**
 * The speed that friction takes in a second.
 * @param {Level} level
 * @param {Player} player
 * @param {number} speed
 */
function drag(level, player, speed) {
  const { friction, waterFriction, stopSpeed, halfWidth, feet, ledgeDrop, ledgeFriction } = level.physics;
  if (swims(player)) return speed * waterFriction * player.waterLevel;
  if (!player.onGround) return 0;
  const toes = withZ(along(player.origin, player.velocity, halfWidth / speed), player.origin[2] - feet);
  const atLedge = trace(level, toes, raise(toes, -ledgeDrop)).fraction === 1;
  return Math.max(speed, stopSpeed) * friction * (atLedge ? ledgeFriction : 1);
}

/**
 * A player who faces a ladder climbs by going ahead, hangs when idle, and lets go by going back.
 * @param {Level} level
 * @param {Player} player
 * @param {Command} command
 */
function ladderVelocity({ physics, ladders }, player, { forward, side, pitch, yaw }) {
  const { ladderSpeed, ladderDrift, ladderReach, ladderPitch } = physics;
  if (forward < 0) return undefined;
  const ahead = direction(yaw, 0);
  const hands = along(player.origin, ahead, ladderReach);
  const rise = Math.min(forward, ladderSpeed) * (pitch > ladderPitch ? -1 : 1);
  if ((player.onGround && rise <= 0) || !ladders.some((ladder) => touches(ladder, hands, hands))) return undefined;
  /** @param {number} speed */
  const drift = (speed) => clamp(speed, -ladderDrift, ladderDrift);
  return withZ(along(scale(ahead, drift(forward)), direction(yaw - 90, 0), drift(side)), rise);
}

/**
 * @param {Level} level
 * @param {Player} player
 * @param {Command} command
 */
function travel(level, player, { forward, side, up, pitch, yaw }) {
  const { topSpeed, sinkSpeed, swimShare, acceleration, airAcceleration, airControl, gravity, tick } = level.physics;
  const ahead = direction(yaw, swims(player) ? -pitch : 0);
  const wish = along(scale(ahead, forward), direction(yaw - 90, 0), side);
  /** @param {Vector} wish */
  const capped = (wish) => scale(wish, topSpeed / Math.max(length(wish), topSpeed));
  if (swims(player)) {
    const idle = forward === 0 && side === 0 && up === 0;
    accelerate(level, player, scale(capped(raise(wish, idle ? -sinkSpeed : up)), swimShare), topSpeed, acceleration);
    return swim(level, player);
  }
  if (player.onGround) {
    player.velocity = withZ(player.velocity, 0);
    accelerate(level, player, capped(wish), topSpeed, acceleration);
    return walk(level, player);
  }
  accelerate(level, player, capped(wish), airControl, airAcceleration);
  player.velocity = raise(player.velocity, -gravity * tick);
  return slide(level, player);
}

/**
 * Gains speed along `wish` until the player has `most` of it.
 * @param {Level} level
 * @param {Player} player
 * @param {Vector} wish
 * @param {number} most
 * @param {number} acceleration
 */
function accelerate({ physics }, player, wish, most, acceleration) {
  const speed = length(wish);
  if (speed === 0 || player.climbingOut) return;
  /** @type {Vector} */
  const way = [wish[0] / speed, wish[1] / speed, wish[2] / speed];
  const lacking = Math.min(speed, most) - dot(player.velocity, way);
  const gain = Math.min(lacking, acceleration * speed * physics.tick);
  player.velocity = along(player.velocity, way, Math.max(gain, 0));
}
