// What an engine would consider for drawing from a leaf.

/** @import { Level } from "#map" */

/** @typedef {{ clusters: Set<number>, faces: Set<number> }} Pvs What is seen. */

/**
 * Nothing if the leaf has no PVS.
 * @param {Level} level
 * @param {number} leaf
 * @returns {Pvs | undefined}
 */
export function pvsOf(level, leaf) {
  const { row } = level.leafs[leaf];
  if (row < 0) return undefined;
  const clusters = unpack(level, row);
  /** @type {Set<number>} */
  const seen = new Set();
  for (const { cluster, faces } of level.leafs) {
    if (clusters.has(cluster)) faces.forEach((face) => seen.add(face));
  }
  return { clusters, faces: seen };
}

/**
 * A row has a bit for each cluster. A zero byte is followed by the number of zero bytes that it stands for.
 * @param {Level} level
 * @param {number} row
 */
function unpack({ visibility, clusters }, row) {
  /** @type {Set<number>} */
  const visible = new Set();
  let at = row;
  let first = 0;
  while (first < clusters && at < visibility.length) {
    const bits = visibility[at++];
    for (let bit = 0; bit < 8 && first + bit < clusters; bit++) {
      if ((bits >> bit) & 1) visible.add(first + bit);
    }
    first += bits === 0 ? 8 * visibility[at++] : 8;
  }
  return visible;
}
