// Builds the test maps with the real programs, and opens their pages in a browser that has no network.

/** @import { Browser, BrowserContextOptions, Page } from "playwright-core" */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { readMap } from "#map";

const ROOT = resolve(import.meta.dirname, "../../..");
export const PROGRAMS = resolve(process.env.BRUSHWORK_BIN ?? join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), "debug"));

export const scratch = mkdtempSync(join(tmpdir(), "brushwork-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** @type {(name: string, contents: string | Uint8Array) => void} */
export function write(name, contents) {
  mkdirSync(dirname(join(scratch, name)), { recursive: true });
  writeFileSync(join(scratch, name), contents);
}

/** @param {string} name */
export const testmap = (name) => join(ROOT, "testmaps", name);

/** @type {(program: string, ...words: string[]) => string} */
export const run = (program, ...words) =>
  execFileSync(join(PROGRAMS, program), words, { cwd: scratch, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });

/** Makes `demo.bsp`, with its PVS, light and surface properties, and its page. */
export function buildDemo() {
  run("qbsp", "--shaders", testmap("shaders"), testmap("demo.map"), "demo.bsp");
  run("vis", "demo");
  run("light", "-fast", "demo");
  run("brushwork", "export", "demo");
}

/**
 * The map in a page, without a browser.
 * @param {string} file
 */
export function levelOf(file) {
  const [, json] = /type="application\/json">(.*?)<\/script>/s.exec(readFileSync(join(scratch, file), "utf8")) ?? [];
  return readMap(json);
}

/** @type {(page: Page, id: string, text: string | RegExp) => Promise<void>} */
export const sees = (page, id, text) => page.locator(`#${id}`, { hasText: text }).waitFor();

/** @type {(page: Page) => Promise<number[]>} */
export const position = async (page) => (await page.inputValue("#position")).split(" ").map(Number);

export function launch() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
  return chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
}

/**
 * Opens an exported page, and lists its errors and its requests for anything but itself.
 * @param {Browser} browser
 * @param {string} file
 * @param {string} fragment
 * @param {BrowserContextOptions} device
 */
export async function open(browser, file, fragment = "", device = {}) {
  const page = await browser.newPage({ offline: true, viewport: { width: 320, height: 240 }, ...device });
  const address = pathToFileURL(join(scratch, file)).href;
  const faults = faultsOf(page, address);
  await page.goto(address + fragment);
  await page.locator("#state:not(:empty)").waitFor();
  return { page, faults };
}

/**
 * A list that grows by a page's errors, and by its requests for anything that is not under an address.
 * @param {Page} page
 * @param {string} address
 */
export function faultsOf(page, address) {
  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    // WebGL reports misuse as warnings.
    if (message.type() === "error" || /INVALID_/.test(message.text())) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(address) && !/^(data|blob):/.test(request.url())) faults.push(request.url());
  });
  page.setDefaultTimeout(120_000);
  return faults;
}
