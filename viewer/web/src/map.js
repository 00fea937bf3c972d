// The map as `brushwork export` embeds it.

/** @import { Box, Vector } from "#vector" */

/** @typedef {{ eye: Vector, pitch: number, yaw: number }} View */

/**
 * @typedef {object} Texture
 * @property {string} name
 * @property {[number, number]} size
 * @property {string} kind `fence`, or the contents that it gives a brush.
 * @property {number[]} frames The textures that show in its place, in turn.
 * @property {{ parms: string[], surface_flags: number, content_flags: number }} properties
 */

/** @typedef {{ keys: Record<string, string>, bounds: Box | null, model: number | null, door: boolean }} Entity */

/**
 * @typedef {object} Description
 * @property {string} name
 * @property {Texture[]} textures
 * @property {Entity[]} entities
 * @property {{ root: number, origin: Vector, reach: Box }[]} obstacles
 * @property {{ reach: Box, destination: Vector, yaw: number }[]} teleporters
 * @property {string[]} styles
 * @property {View[]} starts
 * @property {View[]} leakViews
 * @property {number} root
 * @property {number} clipRoot
 * @property {number} visleafs
 * @property {[number, number]} lightmapSize
 * @property {Record<string, string>} arrays Each one deflated, in base 64.
 */

/** @typedef {{ first: number, count: number, texture: number, model: number, number: number }} Face */
/** @typedef {Awaited<ReturnType<typeof loadMap>>} Level */

/** The four-byte words of a vertex: position, texture and lightmap coordinates, style spacing, four styles. */
export const VERTEX_WORDS = 9;

/** Reads the map out of the page. */
export async function loadMap() {
  /** @type {Description} */
  const { arrays, ...description } = JSON.parse(document.getElementById("map")?.textContent ?? "");
  const inflated = Object.entries(arrays).map(async ([name, text]) => [name, await inflate(text)]);
  /** @type {Record<string, ArrayBuffer>} */
  const bytes = Object.fromEntries(await Promise.all(inflated));
  const records = new Int32Array(bytes.faces);
  return {
    ...description,
    vertices: new Float32Array(bytes.vertices),
    /** In order of texture. */
    faces: Array.from({ length: records.length / 5 }, (_, index) => {
      const [first, count, texture, model, number] = records.subarray(index * 5, index * 5 + 5);
      return { first, count, texture, model, number };
    }),
    lightmap: new Uint8Array(bytes.lightmap),
    palette: new Uint8Array(bytes.palette),
    /** The textures' palette indices, end to end. */
    pixels: new Uint8Array(bytes.pixels),
    /** A normal and a distance each. */
    planes: new Float32Array(bytes.planes),
    /** A plane and two children each; a negative child is the complement of a leaf. */
    nodes: new Int32Array(bytes.nodes),
    /** The same, but a negative child is contents. */
    clipnodes: new Int32Array(bytes.clipnodes),
    /** Contents, PVS offset, first mark and number of marks. */
    leafs: new Int32Array(bytes.leafs),
    marks: new Int32Array(bytes.marks),
    visibility: new Uint8Array(bytes.visibility),
    /** These three are lines, as pairs of points. */
    hull: new Float32Array(bytes.hull),
    holes: new Float32Array(bytes.holes),
    trail: new Float32Array(bytes.trail),
  };
}

/** @param {string} base64 */
function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/**
 * A face's corners, clockwise from its front.
 * @param {Level} level
 * @param {Face} face
 * @returns {Vector[]}
 */
export function corners({ vertices }, face) {
  return Array.from({ length: face.count }, (_, corner) => {
    const at = (face.first + corner) * VERTEX_WORDS;
    return [vertices[at], vertices[at + 1], vertices[at + 2]];
  });
}

/** @param {Texture} texture */
export const isLiquid = (texture) => ["water", "slime", "lava"].includes(texture.kind);
