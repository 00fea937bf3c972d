// Map text, written in code.

/** @type {(min: number[], max: number[], texture?: string) => string} */
export function box(min, max, texture = "stone") {
  /** @type {(corner: number[], axis: number) => number[]} */
  const step = (corner, axis) => corner.map((at, index) => (index === axis % 3 ? at + 64 : at));
  const sides = [0, 1, 2].flatMap((axis) => [
    [min, step(min, axis + 1), step(min, axis + 2)],
    [max, step(max, axis + 2), step(max, axis + 1)],
  ]);
  const lines = sides.map((points) => `${points.map((point) => `( ${point.join(" ")} )`).join(" ")} ${texture} 0 0 0 1 1\n`);
  return `{\n${lines.join("")}}\n`;
}

/** @type {(keys: Record<string, string | number>, ...brushes: string[]) => string} */
export const entity = (keys, ...brushes) =>
  `{\n${Object.entries(keys).map(([key, value]) => `"${key}" "${value}"\n`).join("")}${brushes.join("")}}\n`;

/**
 * A patch of 3 x 3 control points that shows its image once. From its front, columns go right and rows go up.
 * @type {(shader: string, point: (column: number, row: number) => number[]) => string}
 */
export function patch(shader, point) {
  const column = (/** @type {number} */ x) => [0, 1, 2].map((y) => `( ${point(x, y).join(" ")} ${x / 2} ${1 - y / 2} )`);
  return `{\npatchDef2\n{\n${shader}\n( 3 3 0 0 0 )\n(\n${[0, 1, 2].map((x) => `( ${column(x).join(" ")} )\n`).join("")})\n}\n}\n`;
}
