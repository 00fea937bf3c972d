// Where the visitor is, and how they get about.

/** @import { Level, View } from "#map" */
/** @import { Command } from "#movement" */
import { EYE_HEIGHT, playerAt, step } from "#movement";
import { TICK } from "#slide";
import { along, direction, raise, scale, subtract } from "#vector";
import { trace } from "#world";

/** How fast the eye follows the feet up a step, in units a second. */
const STAIR_SPEED = 200;
const MOST_LAG = 12;

export class Viewer {
  player = playerAt([0, 0, 0]);
  pitch = 0;
  yaw = 0;
  flying = false;
  #previous = this.player.origin;
  /** Seconds that no tick has used yet. */
  #owed = 0;
  /** How far the eye is still below its place after a step up. */
  #lag = 0;

  /** @param {Level} level */
  constructor(level) {
    this.level = level;
  }

  /**
   * Goes to a view. Where a player could not stand, or would fall for ever, it flies.
   * @param {View} view
   * @param {boolean} flying
   */
  goTo({ eye, pitch, yaw }, flying) {
    const origin = raise(eye, -EYE_HEIGHT);
    // The game lifts the player by one unit.
    const room = [origin, raise(origin, 1)].find((place) => !trace(this.level, place, place).stuck);
    this.flying = flying || !room || trace(this.level, room, raise(room, -1e5)).fraction === 1;
    this.player = playerAt(this.flying ? origin : (room ?? origin));
    [this.#previous, this.#lag, this.pitch, this.yaw] = [this.player.origin, 0, 0, 0];
    this.turn(pitch, yaw);
  }

  /**
   * @param {number} down
   * @param {number} left
   */
  turn(down, left) {
    this.pitch = Math.min(Math.max(this.pitch + down, -90), 90);
    this.yaw = (((this.yaw + left) % 360) + 360) % 360;
  }

  /**
   * Runs the ticks that fit into some seconds, and says whether there were any.
   * @param {number} seconds
   * @param {Omit<Command, "pitch" | "yaw">} keys
   */
  advance(seconds, keys) {
    this.#owed += seconds;
    const ticks = Math.floor(this.#owed / TICK);
    this.#owed -= ticks * TICK;
    for (let tick = 0; tick < ticks; tick++) this.#tick({ ...keys, pitch: this.pitch, yaw: this.yaw });
    return ticks > 0;
  }

  /** @param {Command} command */
  #tick(command) {
    const before = this.player;
    this.#previous = raise(before.origin, -this.#lag);
    this.player = this.flying ? playerAt(along(before.origin, flight(command), TICK)) : step(this.level, before, command);
    const { origin, onGround, teleported } = this.player;
    const climb = before.onGround && onGround ? origin[2] - before.origin[2] : 0;
    this.#lag = Math.min(Math.max(this.#lag + climb - STAIR_SPEED * TICK, 0), MOST_LAG);
    if (teleported !== undefined) [this.#previous, this.#lag, this.yaw] = [origin, 0, teleported];
  }

  /** The view to draw: between the last two ticks, so that motion is smooth at any frame rate. */
  get view() {
    const stride = subtract(raise(this.player.origin, -this.#lag), this.#previous);
    return { eye: raise(along(this.#previous, stride, this.#owed / TICK), EYE_HEIGHT), pitch: this.pitch, yaw: this.yaw };
  }

  /** The eye, pitch and yaw, as `brushwork render --view` takes them. */
  get position() {
    const numbers = [...raise(this.player.origin, EYE_HEIGHT), this.pitch, this.yaw];
    return numbers.map((number) => Math.round(number * 100) / 100 + 0).join(" ");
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
    if ([x, y, z, pitch, yaw].every((number) => Math.abs(number) < 1e7)) {
      this.goTo({ eye: [x, y, z], pitch, yaw }, words.includes("fly"));
    }
  }
}

/** @param {Command} command */
function flight({ forward, side, up, pitch, yaw }) {
  return raise(along(scale(direction(yaw, -pitch), forward), direction(yaw - 90, 0), side), up);
}
