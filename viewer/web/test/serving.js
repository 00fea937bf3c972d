// Runs `brushwork serve`, and plays the mapper's editor.

/** @import { Page } from "playwright-core" */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PROGRAMS, scratch } from "./harness.js";

/**
 * @param {string} map
 * @param {string[]} words More of the command line.
 */
export async function serve(map, ...words) {
  const child = spawn(join(PROGRAMS, "brushwork"), ["serve", map, "--port", "0", ...words], {
    cwd: scratch,
    stdio: ["ignore", "pipe", "ignore"],
  });
  process.on("exit", () => child.kill());
  /** @type {string[]} */
  const [address] = await once(createInterface(child.stdout), "line");
  const stop = () => (child.kill() ? once(child, "exit") : undefined);
  return { address, pid: child.pid, stop };
}

/**
 * Saves as careful editors do: under another name first.
 * @param {string} path
 * @param {string | Uint8Array} contents
 */
export function saveByRenaming(path, contents) {
  writeFileSync(`${path}.new`, contents);
  renameSync(`${path}.new`, path);
}

/**
 * Does something that starts a build, and waits until the page says that it has come to some phase.
 * @param {Page} page
 * @param {() => unknown} act
 * @param {string[]} phases
 */
export async function builds(page, act, phases = ["ready"]) {
  const last = Number(/\d+/.exec((await page.textContent("#phase")) ?? "")?.[0] ?? 0);
  await act();
  await page.waitForFunction(
    ({ last, phases }) => {
      const { textContent, dataset } = /** @type {HTMLElement} */ (document.getElementById("phase"));
      return Number(/\d+/.exec(textContent ?? "")?.[0]) > last && phases.includes(dataset.phase ?? "");
    },
    { last, phases },
  );
}
