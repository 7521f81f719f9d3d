// The schemas, in the validator that editors build on.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'node:test';
import Ajv from 'ajv';
import { parse } from 'smol-toml';
import { run, WEB } from './support.js';

const validator = (kind) => new Ajv({ strict: true }).compile(JSON.parse(run(WEB, ['schema', kind])));

for (const [kind, folders, mistakes] of [
  ['scene', ['scenes', 'benches/workloads'], [
    'camera.elevaton = 30', 'camera.elevation = 91', 'sun.hour = "midnight"', 'figure = [{ pose = "walk" }]',
    'stone = [{ length = [1, 2] }]', 'scatter = [{ kind = "stone", count = 3, taper = 1 }]', 'canvas.size = [3]',
  ]],
  ['species', ['assets/species', 'scenes/species'], ['tubes.torso.part = "wing"', 'poses.walk.stanse = 0.5', 'joints = true']],
]) {
  test(`the ${kind} schema takes every example and refuses mistakes`, () => {
    const valid = validator(kind);
    const paths = folders.flatMap((folder) => readdirSync(join(WEB, '..', folder)).map((name) => join(WEB, '..', folder, name)));
    const texts = paths.filter((path) => path.endsWith('.toml')).map((path) => readFileSync(path, 'utf8'));
    assert.ok(texts.length >= 7);
    for (const text of [...texts, run(WEB, ['new', '--from', kind])]) {
      assert.ok(valid(parse(text)), `${text.slice(0, 80)}\n${JSON.stringify(valid.errors)}`);
    }
    for (const text of mistakes) assert.ok(!valid(parse(text)), text);
  });
}
