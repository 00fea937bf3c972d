// The .glb files pass the Khronos validator.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { buildArena } from "./arena.js";
import { buildDemo, run, scratch, testmap } from "./harness.js";

/** @type {{ validateBytes(file: Uint8Array): Promise<{ issues: { messages: { severity: number }[] } }> }} */
const validator = createRequire(import.meta.url)("gltf-validator");
const WARNING = 1;

buildDemo();
run("qbsp", "-notex", testmap("demo_leak.map"), "bare.bsp");
writeFileSync(join(scratch, "empty.map"), '{\n"classname" "worldspawn"\n}\n');
run("qbsp", "empty.map");
run("qbsp", "-q2bsp", testmap("demo.map"), "quake2.bsp");
buildArena();

for (const name of ["demo", "bare", "empty", "quake2", "arena"]) {
  test(`${name}.glb has no error or warning`, async () => {
    run("brushwork", "export", name, "--path", "baseq3", "-o", `${name}.glb`);
    const { issues } = await validator.validateBytes(new Uint8Array(readFileSync(join(scratch, `${name}.glb`))));
    assert.deepEqual(issues.messages.filter((message) => message.severity <= WARNING), []);
  });
}

test("materials carry their surface properties", () => {
  const file = readFileSync(join(scratch, "demo.glb"));
  /** @type {{ materials: { name: string, extras: unknown }[] }} */
  const { materials } = JSON.parse(file.toString("utf8", 20, 20 + file.readUInt32LE(12)));
  const marble = materials.find((material) => material.name === "marble");
  assert.deepEqual(marble?.extras, { content_flags: 0, surface_flags: 2, parms: ["slick"] });
});
