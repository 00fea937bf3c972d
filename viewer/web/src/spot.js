// The spot that the mapper clicked: its texture, its brush, and the lights that reach it.

/** @import { Loaded } from "#feed" */
/** @import { Page } from "#page" */
/** @import { Vector } from "#vector" */
import { ask } from "#feed";
import { button, element, show } from "#hud";
import { pick } from "#pick";

/** @typedef {{ name: string, place: Vector | null, colour: Vector }} SpotLight */

/**
 * @typedef {object} SpotAnswer
 * @property {string | null} brush Where it is written.
 * @property {number[]} edges The ends of the brush's edges.
 * @property {SpotLight[]} lights Brightest first.
 * @property {string | null} remark Why there are no lights.
 */

export class Spot {
  /** @type {{ eye: Vector, way: Vector } | undefined} The line of sight that chose it. */
  #sight;
  /** Counts the questions, so that a late answer to an old one is dropped. */
  #asked = 0;

  /**
   * @param {Page} page
   * @param {(place: Vector) => void} visit
   */
  constructor(page, visit) {
    this.page = page;
    this.visit = visit;
    element("spot-close").addEventListener("click", () => this.close());
  }

  /**
   * @param {Loaded} loaded
   * @param {Vector} eye
   * @param {Vector} way
   */
  choose(loaded, eye, way) {
    this.#sight = { eye, way };
    return this.update(loaded);
  }

  close() {
    this.#sight = undefined;
    this.#asked++;
    element("spot").hidden = true;
    this.page.mark("chosen", new Float32Array());
    this.page.mark("rays", new Float32Array());
  }

  /**
   * Asks about the same spot in another build.
   * @param {Loaded} loaded
   */
  async update({ level, id }) {
    if (!this.#sight) return;
    const hit = pick(level, this.#sight.eye, this.#sight.way);
    if (!hit) return this.close();
    const asked = ++this.#asked;
    /** @type {SpotAnswer} */
    const answer = await ask(`/spot?map=${id}&face=${hit.face.number}&at=${hit.point}`)
      .then((response) => response.json())
      .catch((error) => ({ brush: null, edges: [], lights: [], remark: error.message }));
    if (asked !== this.#asked) return;

    const { brush, edges, lights, remark } = answer;
    const surface = `${level.materials[hit.face.material].name} at (${hit.point.map(Math.round).join(" ")})`;
    show("spot-surface", [surface, brush, remark].filter((line) => line !== null).join("\n"));
    element("spot-lights").replaceChildren(...lights.map((light) => this.#row(light)));
    element("spot").hidden = false;
    this.page.mark("chosen", new Float32Array(edges));
    this.page.mark("rays", new Float32Array(lights.flatMap(({ place }) => (place ? [...hit.point, ...place] : []))));
  }

  /** @param {SpotLight} light */
  #row({ name, place, colour }) {
    const strongest = colour.reduce((most, part) => (Math.abs(part) > Math.abs(most) ? part : most));
    const amount = document.createElement("span");
    amount.className = "amount";
    amount.textContent = strongest.toFixed(1);
    amount.style.borderColor = `rgb(${colour.map((part) => (255 * part) / strongest).join(" ")})`;
    const row = button([amount, name], place ? () => this.visit(place) : undefined);
    row.title = `Red, green and blue: ${colour.map((part) => part.toFixed(1)).join(" ")}`;
    return row;
  }
}
