// Where the visitor is, and how they get about.

/** @import { Level, View } from "#map" */
/** @import { Command } from "#movement" */
/** @import { Vector } from "#vector" */
import { playerAt, roomNear, step } from "#movement";
import { ZERO, along, clamp, direction, raise, scale, subtract, withZ } from "#vector";
import { trace } from "#world";

/** How fast the eye follows the feet up a step, in units a second. */
const STAIR_SPEED = 200;
const MOST_LAG = 12;
/** A player on the ground is no farther from it than this. */
const FLOOR_REACH = 1;
/** A larger number in a URL is no position. */
const FARTHEST = 1e7;

export class Viewer {
  player = playerAt(ZERO);
  pitch = 0;
  yaw = 0;
  flying = false;
  /** The origin one tick ago, less its lag. */
  #previous = ZERO;
  /** Where the player last stood, or was put. */
  #footing = ZERO;
  /** Seconds that no tick has used yet. */
  #owed = 0;
  /** How far the eye is still below its place after a step up. */
  #lag = 0;

  /**
   * @param {Level} level
   * @param {(text: string) => void} notify Tells the visitor why they are not where they meant to be.
   */
  constructor(level, notify) {
    this.level = level;
    this.notify = notify;
  }

  /**
   * Goes to a view. Where a player could not stand, or would fall for ever, it flies.
   * @param {View} view
   * @param {boolean} flying
   */
  goTo({ eye, pitch, yaw }, flying) {
    const origin = raise(eye, -this.level.physics.eyeHeight);
    const room = flying ? undefined : this.#roomToStand(origin);
    this.#put(room ?? origin, !room);
    this.pitch = 0;
    this.yaw = 0;
    this.turn(pitch, yaw);
  }

  /**
   * Stays at the same place in another level: flying, if that takes away the floor or the room to stand.
   * @param {Level} level
   */
  load(level) {
    this.level = level;
    const { origin, onGround } = this.player;
    if (this.flying) return;
    const below = trace(level, origin, raise(origin, -FLOOR_REACH));
    if (below.stuck || (onGround && below.fraction === 1)) this.#put(origin, true);
  }

  toggleFlight() {
    const room = this.flying ? this.#roomToStand(this.player.origin) : undefined;
    if (this.flying && !room) this.notify("There is no room to stand here, or no floor below");
    this.#put(room ?? this.player.origin, !room);
  }

  /** @param {Vector} origin */
  #roomToStand(origin) {
    const { level } = this;
    const room = roomNear(level, origin);
    const hasFloor = room && room[2] > level.bottom && trace(level, room, withZ(room, level.bottom)).fraction < 1;
    return hasFloor ? room : undefined;
  }

  /**
   * @param {Vector} origin
   * @param {boolean} flying
   */
  #put(origin, flying) {
    this.player = playerAt(origin);
    this.flying = flying;
    this.#previous = origin;
    this.#footing = origin;
    this.#lag = 0;
  }

  /**
   * @param {number} down
   * @param {number} left
   */
  turn(down, left) {
    this.pitch = clamp(this.pitch + down, -90, 90);
    this.yaw = (((this.yaw + left) % 360) + 360) % 360;
  }

  /**
   * Runs the ticks that fit into some seconds, and says whether there were any.
   * @param {number} seconds
   * @param {Omit<Command, "pitch" | "yaw">} keys
   */
  advance(seconds, keys) {
    const { tick } = this.level.physics;
    this.#owed += seconds;
    const ticks = Math.floor(this.#owed / tick);
    this.#owed -= ticks * tick;
    for (let done = 0; done < ticks; done++) {
      const command = { ...keys, pitch: this.pitch, yaw: this.yaw };
      this.#previous = raise(this.player.origin, -this.#lag);
      if (this.flying) this.#fly(command);
      else this.#walk(command);
    }
    return ticks > 0;
  }

  /** @param {Command} command */
  #fly({ forward, side, up, pitch, yaw }) {
    const velocity = raise(along(scale(direction(yaw, -pitch), forward), direction(yaw - 90, 0), side), up);
    this.player = playerAt(along(this.player.origin, velocity, this.level.physics.tick));
  }

  /** @param {Command} command */
  #walk(command) {
    const { level, player: before } = this;
    this.player = step(level, before, command);
    const { origin, onGround, teleported } = this.player;
    const climb = before.onGround && onGround ? origin[2] - before.origin[2] : 0;
    this.#lag = clamp(this.#lag + climb - STAIR_SPEED * level.physics.tick, 0, MOST_LAG);
    if (onGround) this.#footing = origin;
    if (teleported !== undefined) {
      this.#previous = origin;
      this.#lag = 0;
      this.yaw = teleported;
    }
    if (origin[2] < level.bottom) {
      this.#put(this.#footing, true);
      this.notify("You fell out of the map, and are back where you last stood");
    }
  }

  /** The view to draw: between the last two ticks, so that motion is smooth at any frame rate. */
  get view() {
    const { tick, eyeHeight } = this.level.physics;
    const stride = subtract(raise(this.player.origin, -this.#lag), this.#previous);
    const eye = raise(along(this.#previous, stride, this.#owed / tick), eyeHeight);
    return { eye, pitch: this.pitch, yaw: this.yaw };
  }

  /** The eye, pitch and yaw, as `brushwork render --view` takes them. */
  get position() {
    const numbers = [...raise(this.player.origin, this.level.physics.eyeHeight), this.pitch, this.yaw];
    return numbers.map((number) => Math.round(number * 100) / 100).join(" ");
  }

  /** The end of a URL that leads back here. */
  get fragment() {
    return `#${this.position.replaceAll(" ", ",")}${this.flying ? ",fly" : ""}`;
  }

  /**
   * Goes where the end of a URL says, if it is a position.
   * @param {string} fragment
   */
  follow(fragment) {
    const words = fragment.slice(1).split(/(?:,|%20)+/);
    const [x, y, z, pitch = 0, yaw = 0] = words.filter((word) => word !== "fly").map(Number);
    if ([x, y, z, pitch, yaw].every((number) => Math.abs(number) < FARTHEST)) {
      this.goTo({ eye: [x, y, z], pitch, yaw }, words.includes("fly"));
    }
  }
}
