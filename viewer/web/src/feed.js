// What `brushwork serve` says, and how to ask it. src/commands/serve/ writes all of this.

/** @import { Level } from "#map" */
/** @import { Box, Vector } from "#vector" */
import { levelOf, withBitmaps } from "#map";

/** @typedef {{ id: string, parts: Record<string, string> }} ShownMap One build, as the digest of each part. */
/** @typedef {{ kind: "leak" | "warning" | "note", text: string, place?: Vector, bounds?: Box }} Notice */

/**
 * @typedef {object} LiveState
 * @property {string} id Changes with anything else here.
 * @property {string} site Changes with the program or the map's path.
 * @property {"building" | "refining" | "ready" | "leaked" | "failed"} phase
 * @property {number} build How many builds have begun.
 * @property {number} seconds How long the last one took to reach this phase.
 * @property {string | null} error
 * @property {Notice[]} notices
 * @property {ShownMap | null} now The last good map.
 * @property {ShownMap | null} before The one that the last save replaced.
 */

/** @typedef {{ level: Level, bounce?: Uint8Array<ArrayBuffer>, id: string }} Loaded */

const RETRY_MILLISECONDS = 500;

/** @type {Map<string, ArrayBuffer>} By digest. */
const parts = new Map();

/**
 * @param {string} path
 * @param {AbortSignal} [signal]
 */
export async function ask(path, signal) {
  const response = await fetch(path, { signal });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * Hands each state to `take`, for ever. States that pass while it is busy are skipped.
 * @param {(state: LiveState) => Promise<void>} take
 * @param {() => void} lose Called while the server does not answer.
 */
export async function follow(take, lose) {
  let id = "";
  for (;;) {
    // A browser has only a few connections to a server, so a hidden tab must not hold one.
    while (document.hidden) await new Promise((wake) => addEventListener("visibilitychange", wake, { once: true }));
    const hiding = new AbortController();
    const hide = () => hiding.abort();
    addEventListener("visibilitychange", hide);
    /** @type {LiveState | undefined} */
    const state = await ask(`/state?after=${id}`, hiding.signal)
      .then((response) => response.json())
      .catch(() => undefined);
    removeEventListener("visibilitychange", hide);

    if (state && state.id !== id) {
      id = state.id;
      forgetAllBut(state);
      await take(state);
    } else if (!state && !hiding.signal.aborted) {
      id = "";
      lose();
      await new Promise((wake) => setTimeout(wake, RETRY_MILLISECONDS));
    }
  }
}

/** @param {LiveState} state */
function forgetAllBut({ now, before }) {
  const wanted = new Set([now, before].flatMap((shown) => Object.values(shown?.parts ?? {})));
  for (const digest of parts.keys()) {
    if (!wanted.has(digest)) parts.delete(digest);
  }
}

/**
 * Fetches the parts that are not here yet. Gives nothing if one is gone, since a newer state then follows.
 * @param {ShownMap} shown
 * @param {boolean} withBounce Whether to fetch the lightmap of bounce alone.
 * @returns {Promise<Loaded | undefined>}
 */
export async function load(shown, withBounce) {
  const wanted = Object.entries(shown.parts).filter(([name]) => withBounce || name !== "bounce");
  // Several parts are empty in any one game, and so have one digest.
  const asked = new Map([...new Set(wanted.map(([, digest]) => digest))].map((digest) => [digest, part(digest)]));
  const named = wanted.map(async ([name, digest]) => [name, await asked.get(digest)]);
  /** @type {Record<string, ArrayBuffer> | undefined} */
  const bytes = await Promise.all(named).then(Object.fromEntries, () => undefined);
  if (!bytes) return undefined;
  const level = await withBitmaps(levelOf(JSON.parse(new TextDecoder().decode(bytes.description)), bytes));
  return { level, bounce: bytes.bounce && new Uint8Array(bytes.bounce), id: shown.id };
}

/** @param {string} digest */
async function part(digest) {
  const bytes = parts.get(digest) ?? (await (await ask(`/part?digest=${digest}`)).arrayBuffer());
  parts.set(digest, bytes);
  return bytes;
}
