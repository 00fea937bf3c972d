// The page that `brushwork export` writes, which holds its map.

import { Controls } from "#controls";
import { canvas, createPage, giveUp, run } from "#main";
import { loadMap, withBitmaps } from "#map";

async function start() {
  const page = createPage(await withBitmaps(await loadMap()));
  run(page, new Controls(canvas, page.viewer, page.actions()));
}

start().catch(giveUp);
