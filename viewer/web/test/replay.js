// The same commands in the page's movement and in Rust's.

/** @import { hold } from "./play.js" */
/** @import { Vector } from "#vector" */
import assert from "node:assert/strict";
import { playerAt } from "#movement";
import { levelOf, run, write } from "./harness.js";
import { assertNear } from "./pixels.js";
import { follow, mishap } from "./play.js";

/** @type {(name: string, recordings: { origin: Vector, commands: ReturnType<typeof hold> }[]) => Promise<ReturnType<typeof follow>[]>} */
export async function playInBoth(name, recordings) {
  const level = await levelOf(`${name}.html`);
  write("recordings.json", JSON.stringify(recordings));
  /** @type {Vector[][]} */
  const expected = JSON.parse(run("examples/replay", `${name}.bsp`, "recordings.json"));
  return recordings.map(({ origin, commands }, index) => {
    assert.equal(mishap(level, origin, commands), undefined);
    const path = follow(level, playerAt(origin), commands);
    path.forEach((player, tick) => assertNear([...player.origin], [...expected[index][tick]], 1e-6));
    return path;
  });
}
