// The map as `brushwork export` embeds it and `brushwork serve` sends it. viewer/src/page/ writes all of this, and describes it.

/** @import { Recipe } from "#passes" */
/** @import { Box, Vector } from "#vector" */

/** @typedef {{ eye: Vector, pitch: number, yaw: number }} View */

/** @typedef {"wall" | "fence" | "liquid" | "sky"} Kind */
/** @typedef {{ size: [number, number], kind: Kind }} Picture */

/**
 * @typedef {object} Material
 * @property {string} name
 * @property {Kind} kind
 * @property {number} opacity
 * @property {number} flow How many times its picture slides past in a second.
 * @property {number[]} frames The pictures that it shows, in turn.
 * @property {{ parms: string[], surface_flags: number, content_flags: number }} properties
 */

/** @typedef {{ keys: Record<string, string>, bounds?: Box, door?: number }} Entity `door` is a door's model. */

/**
 * One line of what the build said about a leak.
 * @typedef {{ kind: "hole" | "stray" | "start", message: string, bounds?: Box, view?: View }} LeakFinding
 */

/**
 * The fields of `Physics` in inspect/src/movement/physics.rs.
 * @typedef {Record<
 *   | "tick" | "feet" | "waist" | "eyeHeight" | "halfWidth" | "topSpeed" | "acceleration" | "airControl"
 *   | "friction" | "stopSpeed" | "ledgeDrop" | "ledgeFriction" | "gravity" | "jumpSpeed" | "takeOffSpeed"
 *   | "stepHeight" | "floorNormal" | "teleportSpeed" | "swimShare" | "sinkSpeed" | "waterRise" | "slimeRise"
 *   | "lavaRise" | "bankReach" | "airAcceleration" | "waterFriction" | "ladderSpeed" | "ladderDrift"
 *   | "ladderReach" | "ladderPitch", number> & Record<"bankHeights" | "leapSpeeds", [number, number]>} Physics
 */

/**
 * @typedef {object} Description
 * @property {string} name
 * @property {Picture[]} pictures
 * @property {Material[]} materials
 * @property {Recipe[]} recipes One for each material if the faces are meshes, and otherwise none.
 * @property {Entity[]} entities
 * @property {Physics} physics
 * @property {{ root: number, origin: Vector, reach: Box }[]} obstacles
 * @property {{ root: number, origin: Vector, filling: number }[]} pools
 * @property {Box[]} ladders
 * @property {{ reach: Box, destination: Vector, yaw: number }[]} teleporters
 * @property {{ reach: Box, velocity: Vector }[]} jumpPads
 * @property {number[][]} styles For each light style, its brightness in turn.
 * @property {View[]} starts
 * @property {LeakFinding[]} leak
 * @property {number} bottom Below this there is nothing to land on.
 * @property {number} root
 * @property {number} clipRoot In `nodes` if there is a `brushBox`, or else in `clipnodes`. So are the obstacles' roots.
 * @property {Box} [brushBox] The player's box, if `solids` stop it.
 * @property {number} firstFacet Solids from this one on are pieces of patches, which have no inside.
 * @property {number} clusters
 * @property {string} clusterName What the game calls them.
 * @property {boolean} lit
 * @property {number} firstFullbright Palette indices from this one up take no light.
 * @property {number} frameRate Of animated textures.
 * @property {{ density: number, colour: Vector, skyShare: number } | null} fog
 * @property {number} skyboxSide 0 if there is no skybox.
 * @property {[number, number]} lightmapSize
 */

/**
 * A run of vertices: a polygon's corners, or those that a mesh's `triangles` name.
 * @typedef {{ first: number, count: number, material: number, model: number, number: number, triangles?: Int32Array }} Face
 */

/** @typedef {ReturnType<typeof levelOf>} Level */

/** The four-byte words of a vertex: position, texture and lightmap coordinates, style spacing, four styles. */
export const VERTEX_WORDS = 9;

/** Reads the map out of the page. */
export const loadMap = () => readMap(document.getElementById("map")?.textContent ?? "");

/** @param {string} json A description, with its arrays deflated and in base 64. */
export async function readMap(json) {
  /** @type {Description & { arrays: Record<string, string> }} */
  const { arrays, ...description } = JSON.parse(json);
  const inflated = Object.entries(arrays).map(async ([name, text]) => [name, await inflate(text)]);
  return levelOf(description, Object.fromEntries(await Promise.all(inflated)));
}

/**
 * @param {Description} description
 * @param {Record<string, ArrayBuffer>} bytes
 */
export function levelOf(description, bytes) {
  return {
    ...description,
    vertices: new Float32Array(bytes.vertices),
    /** In order of material. */
    faces: readFaces(bytes.faces, bytes.meshes, bytes.triangles),
    /** These two are for meshes alone. */
    triangles: new Int32Array(bytes.triangles),
    shading: new Float32Array(bytes.shading),
    /** The recipes' images as PNG and JPEG files, each after its length. */
    images: bytes.images,
    /** @type {ImageBitmap[]} The same, once `withBitmaps` has decoded them. */
    bitmaps: [],
    lightmap: new Uint8Array(bytes.lightmap),
    /** A palette for each picture, end to end. */
    palettes: new Uint8Array(bytes.palettes),
    /** The pictures' palette indices, end to end. */
    pixels: new Uint8Array(bytes.pixels),
    /** Red, green and blue of the pictures toward +x, -x, +y, -y, +z and -z. */
    skybox: new Uint8Array(bytes.skybox),
    /** A negative child is the complement of a leaf's number. */
    nodes: readNodes(bytes.nodes, bytes.planes),
    /** A negative child is contents. */
    clipnodes: readClipnodes(bytes.clipnodes, bytes.planes),
    /** For each leaf, the numbers of the solids that touch it; and each solid's planes, grown by the player's box. */
    solids: readSolids(bytes.lists, bytes.listed, bytes.solids, bytes.sides),
    /** The same for a point, where a leaf may hold several contents. `fillings` has those of each solid. */
    volumes: readVolumes(bytes.volumeLists, bytes.volumesListed, bytes.volumes, bytes.volumeSides),
    fillings: new Int32Array(bytes.fillings),
    /** `cluster` and `row`, the place of its PVS in `visibility`, are negative if it has none. */
    leafs: readLeafs(bytes.leafs, bytes.marks),
    visibility: new Uint8Array(bytes.visibility),
    /** These three are lines, as pairs of points. */
    hull: new Float32Array(bytes.hull),
    holes: new Float32Array(bytes.holes),
    trail: new Float32Array(bytes.trail),
  };
}

/**
 * The level with its images decoded, which only a browser can do.
 * @param {Level} level
 * @returns {Promise<Level>}
 */
export async function withBitmaps(level) {
  return { ...level, bitmaps: await decodeImages(level.images) };
}

const decodeImages = remembering((files) => {
  const bitmaps = [];
  let end = 0;
  while (end < files.byteLength) {
    const start = end + Int32Array.BYTES_PER_ELEMENT;
    end = start + new DataView(files).getInt32(end, true);
    const file = new Blob([files.slice(start, end)]);
    bitmaps.push(createImageBitmap(file, { premultiplyAlpha: "none", colorSpaceConversion: "none" }));
  }
  return Promise.all(bitmaps);
});

const readFaces = remembering((faceBytes, meshBytes, triangleBytes) => {
  /** @type {Face[]} */
  const faces = records(new Int32Array(faceBytes), 5, ([first, count, material, model, number]) => {
    return { first, count, material, model, number };
  });
  const triangles = new Int32Array(triangleBytes);
  const meshes = records(new Int32Array(meshBytes), 2, ([first, count]) => triangles.subarray(first, first + count));
  for (const [at, mesh] of meshes.entries()) faces[at].triangles = mesh;
  return faces;
});
const readNodes = remembering(readTree);
const readClipnodes = remembering(readTree);
const readSolids = remembering(readConvex);
const readVolumes = remembering(readConvex);
const readLeafs = remembering((leafs, markBytes) => {
  const marks = new Int32Array(markBytes);
  return records(new Int32Array(leafs), 5, ([contents, cluster, row, firstMark, markCount]) => {
    return { contents, cluster, row, faces: marks.subarray(firstMark, firstMark + markCount) };
  });
});

/** @param {ArrayBuffer[]} buffers */
function readConvex(...[lists, listedBytes, solids, sideBytes]) {
  const [listed, sides] = [new Int32Array(listedBytes), new Float64Array(sideBytes)];
  return {
    inLeaf: records(new Int32Array(lists), 2, ([first, count]) => listed.subarray(first, first + count)),
    planes: records(new Int32Array(solids), 2, ([first, count]) => sides.subarray(4 * first, 4 * (first + count))),
  };
}

/**
 * @param {ArrayBuffer} nodes
 * @param {ArrayBuffer} planeBytes
 */
function readTree(nodes, planeBytes) {
  const planes = records(new Float32Array(planeBytes), 4, ([x, y, z, dist]) => ({
    normal: /** @type {Vector} */ ([x, y, z]),
    dist,
  }));
  return records(new Int32Array(nodes), 3, ([plane, front, back]) => {
    const { normal, dist } = planes[plane];
    return { normal, dist, front, back };
  });
}

/**
 * Gives its last result again for the same buffers, since most saves leave most arrays as they were.
 * @template T
 * @param {(...buffers: ArrayBuffer[]) => T} read
 * @returns {(...buffers: ArrayBuffer[]) => T}
 */
function remembering(read) {
  /** @type {{ buffers: ArrayBuffer[], result: T } | undefined} */
  let last;
  return (...buffers) => {
    if (!last?.buffers.every((buffer, at) => buffer === buffers[at])) last = { buffers, result: read(...buffers) };
    return last.result;
  };
}

/**
 * Makes an object of each run of `size` numbers.
 * @template T
 * @param {Int32Array | Float32Array} numbers
 * @param {number} size
 * @param {(fields: Int32Array | Float32Array) => T} make
 */
function records(numbers, size, make) {
  const length = numbers.length / size;
  return Array.from({ length }, (_, index) => make(numbers.subarray(index * size, (index + 1) * size)));
}

/** @param {string} base64 */
function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).arrayBuffer();
}

/**
 * A face as one polygon or as triangles, each clockwise from its front.
 * @param {Level} level
 * @param {Face} face
 */
export function polygons({ vertices }, { first, count, triangles }) {
  /** @type {(vertex: number) => Vector} */
  const corner = (vertex) => [vertices[vertex * VERTEX_WORDS], vertices[vertex * VERTEX_WORDS + 1], vertices[vertex * VERTEX_WORDS + 2]];
  if (triangles) return records(triangles, 3, (numbers) => Array.from(numbers, corner));
  return [Array.from({ length: count }, (_, at) => corner(first + at))];
}
