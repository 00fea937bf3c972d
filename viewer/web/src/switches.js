// Switches for the light styles that a map uses.

/** @import { Level } from "#map" */
import { button, element } from "#hud";
import { VERTEX_WORDS } from "#map";

/** The game switches the styles from this one on. */
const FIRST_SWITCHED = 32;
const NO_STYLE = 255;
const WORD_BYTES = 4;
const PATTERNS = [
  "steady", "flicker", "slow strong pulse", "candle", "fast strobe", "gentle pulse", "second flicker",
  "second candle", "third candle", "slow strobe", "fluorescent flicker", "slow pulse",
];

export class Switches {
  /** @type {Map<string, boolean>} Those that were thrown, by name: a save may number the styles anew. */
  #thrown = new Map();
  /** What the buttons say, as JSON. */
  #listed = "";

  /** @param {() => void} changed */
  constructor(changed) {
    this.changed = changed;
  }

  /**
   * Lists a level's styles, and gives their brightness as the switches stand.
   * @param {Level} level
   */
  apply(level) {
    const styles = [...level.styles];
    const switches = usedStyles(level).map((style) => {
      const name = nameOf(level, style);
      const startsOn = styles[style].some((step) => step > 0);
      const on = this.#thrown.get(name) ?? startsOn;
      if (on !== startsOn) styles[style] = on ? level.styles[0] : [0];
      return { style, name, on };
    });
    if (this.#listed !== JSON.stringify(switches)) {
      this.#listed = JSON.stringify(switches);
      element("styles").hidden = switches.length < 2;
      element("style-list").replaceChildren(...switches.map((one) => this.#button(one)));
    }
    return styles;
  }

  /** @param {{ style: number, name: string, on: boolean }} one */
  #button({ style, name, on }) {
    const made = button([`${style}: ${name} (${on ? "on" : "off"})`], () => {
      this.#thrown.set(name, !on);
      this.changed();
    });
    made.ariaPressed = String(on);
    return made;
  }
}

/** @param {Level} level */
function usedStyles({ faces, vertices }) {
  const bytes = new Uint8Array(vertices.buffer);
  /** @type {Set<number>} */
  const used = new Set();
  for (const { first } of faces) {
    // A vertex's last word holds its face's four styles.
    const end = (first + 1) * VERTEX_WORDS * WORD_BYTES;
    for (let at = end - WORD_BYTES; at < end; at++) used.add(bytes[at]);
  }
  used.delete(NO_STYLE);
  return [...used].sort((a, b) => a - b);
}

/**
 * @param {Level} level
 * @param {number} style
 */
function nameOf({ entities }, style) {
  if (style < FIRST_SWITCHED) return PATTERNS[style] ?? `style ${style}`;
  const owner = entities.find(({ keys }) => keys.targetname && Number(keys.switchshadstyle ?? keys.style) === style);
  return owner ? `"${owner.keys.targetname}"` : `style ${style}`;
}
