// Measures `brushwork serve` on a real map:
//
//   node test/serve.bench.js times MAP [SAVES]    from a save to the browser's frame that shows it
//   node test/serve.bench.js memory MAP [SAVES]   of the server, as the saves add up
//
// It edits a copy beside the map, so that the map's WADs are found.

/** @import { LiveState } from "#feed" */
/** @import { Page } from "playwright-core" */
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { launch, scratch, sees } from "./harness.js";
import { builds, saveByRenaming, serve } from "./serving.js";

const STEP = 8;
const [job, original, count] = process.argv.slice(2);
const map = resolve(original.replace(/\.map$/, "-bench.map"));
const text = readFileSync(original, "latin1");
const save = (/** @type {string} */ contents) => saveByRenaming(map, Buffer.from(contents, "latin1"));

const entities = text.split(/(?=^\{\s*^")/m);
const lamps = entities.filter((entity) => entity.includes('"classname" "light"'));
const brushes = entities
  .filter((entity) => entity.includes('"classname" "func_detail"'))
  .flatMap((entity) => entity.match(/^\{\s*^\([^}]*\}/gm) ?? []);
/** @type {(part: string, pattern: RegExp) => string} The map, with the number after each match in one part raised. */
const raised = (part, pattern) => text.replace(part, () => part.replace(pattern, (_, before, z) => before + (Number(z) + STEP)));
/** @type {Record<string, (share: number) => string>} Each takes how far through the map its subject is. */
const EDITS = {
  lamp: (share) => raised(lamps[Math.floor(share * lamps.length)], /("origin" "\S+ \S+ )([^"]+)/),
  brush: (share) => raised(brushes[Math.floor(share * brushes.length)], /(\( \S+ \S+ )(\S+)/g),
};

save(text);
process.on("exit", () => rmSync(map));
const server = await serve(map, "--output", scratch);

/**
 * A list that grows by the times when a new map reached WebGL, and when its first frame was finished.
 * @param {Page} page
 */
function timePictures(page) {
  return page.evaluateHandle(() => {
    /** @type {{ loaded: number, drawn: number }[]} */
    const all = [];
    const gl = /** @type {WebGL2RenderingContext} */ (document.querySelector("canvas")?.getContext("webgl2"));
    const upload = gl.texImage2D;
    /** @param {Parameters<typeof upload>} given */
    const texImage2D = (...given) => {
      upload.apply(gl, given);
      let loaded = 0;
      queueMicrotask(() => (loaded = Date.now()));
      requestAnimationFrame(() => {
        gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
        all.push({ loaded, drawn: Date.now() });
      });
    };
    Object.assign(gl, { texImage2D });
    return all;
  });
}

/** @param {number[]} seconds */
function medianAndWorst(seconds) {
  const sorted = seconds.toSorted((a, b) => a - b);
  return `${sorted[Math.floor(sorted.length / 2)].toFixed(2)} (${Math.max(...sorted).toFixed(2)})`;
}

/** @param {number} saves */
async function times(saves) {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 320, height: 240 } });
  page.setDefaultTimeout(120_000);
  await page.goto(server.address);
  await sees(page, "state", "Flying");
  // A browser without a graphics card would take both cores to animate the map.
  await page.keyboard.press("KeyP");
  await sees(page, "phase", "done");
  const pictures = await timePictures(page);

  console.log("| Moved | Saves | In the page, s | First frame, s | Frame with bounce, s |\n|---|---|---|---|---|");
  for (const [name, edit] of Object.entries(EDITS)) {
    /** @type {number[][]} */
    const columns = [[], [], []];
    for (let turn = 0; turn < saves; turn++) {
      const edited = edit((turn + 0.5) / saves);
      // Moving it back is a save of the same kind.
      const contents = turn % 2 === 0 ? edited : text;
      let saved = 0;
      await builds(page, () => ((saved = Date.now()), save(contents)), ["ready", "leaked"]);
      const shown = await pictures.evaluate((all) => new Promise(requestAnimationFrame).then(() => all.splice(0)));
      // A brush that is buried or in an omitted layer changes nothing.
      if (shown.length === 0) continue;
      const [first, last] = [shown[0], shown[shown.length - 1]];
      [first.loaded, first.drawn, last.drawn].forEach((time, column) => columns[column].push((time - saved) / 1000));
    }
    console.log(`| ${name} | ${columns[0].length} | ${columns.map(medianAndWorst).join(" | ")} |`);
  }
  await browser.close();
}

/**
 * Of ten saves, one moves a brush and is built to the end. The rest move lamps, and are cut short by the next.
 * @param {number} saves
 */
async function memory(saves) {
  let state = await stateAfter();
  console.log("| Saves | Resident MB |\n|---|---|");
  for (let turn = 1; turn <= saves; turn++) {
    const isWhole = turn % 10 === 0;
    const phases = ["ready", "leaked", ...(isWhole ? [] : ["refining"])];
    const { build } = state;
    save(EDITS[isWhole ? "brush" : "lamp"]((turn * Math.SQRT2) % 1));
    while (state.build === build || !phases.includes(state.phase)) state = await stateAfter(state);
    await (await fetch(`${server.address}part?digest=${state.now?.parts.lightmap}`)).arrayBuffer();
    if (turn % Math.ceil(saves / 10) !== 0) continue;
    const kilobytes = Number(execFileSync("ps", ["-o", "rss=", "-p", String(server.pid)], { encoding: "utf8" }));
    console.log(`| ${turn} | ${Math.round(kilobytes / 1024)} |`);
  }
}

/** @type {(known?: LiveState) => Promise<LiveState>} */
const stateAfter = async (known) => (await fetch(`${server.address}state?after=${known?.id}`)).json();

await (job === "memory" ? memory(Number(count ?? 1000)) : times(Number(count ?? 10)));
await server.stop();
