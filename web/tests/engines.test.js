// Loads a sheet's files, unchanged, in Phaser and in PixiJS, plays tags, and compares the canvas with our frames.

/* global Phaser, PIXI */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { WEB, dotform, launch, open, scratch, site } from './support.js';

/** The canvas's side, and where the sprite stands on it. */
const STAGE = { side: 96, x: 45, y: 60 };
const GROUND = [255, 0, 255, 255];
const TAGS = ['cat_walk_se', 'cat_idle_w', 'cat_run_n'];

const folder = scratch();
dotform(folder, 'sheet cat --size 32 --poses idle,walk,run --mirror --padding 1 -o cat.png');
const data = JSON.parse(readFileSync(join(folder, 'cat.json')));
const sheet = PNG.sync.read(readFileSync(join(folder, 'cat.png')));
const browser = await launch();
after(() => browser.close());

/** The canvas as it should be, with a frame's pivot on the sprite's place. */
function expected(key) {
  const { x, y, w, h } = data.frames[key].frame;
  const [left, top] = [STAGE.x - data.dotform.pivot[0], STAGE.y - data.dotform.pivot[1]];
  const canvas = Buffer.alloc(4 * STAGE.side ** 2, Buffer.from(GROUND));
  for (let n = 0; n < w * h; n++) {
    const [column, row] = [n % w, Math.floor(n / w)];
    const from = 4 * ((y + row) * sheet.width + x + column);
    if (sheet.data[from + 3] > 0) sheet.data.copy(canvas, 4 * ((top + row) * STAGE.side + left + column), from, from + 4);
  }
  return canvas;
}

/** `play` runs in the page. For each tag it returns the frames that the engine showed, each with its time and canvas. */
async function check(t, library, play, renderer) {
  writeFileSync(join(folder, 'index.html'), '<!doctype html><body><script src="engine.js"></script>');
  const own = ['index.html', 'cat.png', 'cat.json'].map((name) => [`/${name}`, join(folder, name)]);
  const address = await site(t, { ...Object.fromEntries(own), '/engine.js': join(WEB, 'node_modules', library) });
  const page = await open(t, browser);
  await page.goto(`${address}/index.html`);
  const played = await page.evaluate(play, { ...STAGE, renderer, tags: TAGS.map((tag) => [tag, data.animations[tag].length + 2]) });
  for (const [n, tag] of TAGS.entries()) {
    const keys = [...data.animations[tag], ...data.animations[tag].slice(0, 2)];
    assert.deepEqual(played[n].map((shown) => shown.key), keys, tag);
    for (const [step, { key, time, canvas }] of played[n].entries()) {
      const pixels = PNG.sync.read(Buffer.from(canvas.split(',')[1], 'base64')).data;
      assert.ok(pixels.equals(expected(key)), `${tag}, frame ${key}`);
      assert.ok(Math.abs(time - step * data.frames[key].duration) <= 2, `${tag}: frame ${key} came at ${time} ms`);
    }
  }
}

for (const renderer of ['WEBGL', 'CANVAS']) {
  test(`Phaser plays our tags with its ${renderer} renderer`, (t) => check(t, 'phaser/dist/phaser.min.js', inPhaser, renderer));
}

async function inPhaser({ side, x, y, tags, renderer }) {
  const scene = await new Promise((ready) => {
    new Phaser.Game({
      type: Phaser[renderer],
      width: side,
      height: side,
      pixelArt: true,
      backgroundColor: '#ff00ff',
      audio: { noAudio: true },
      scene: {
        preload() {
          this.load.aseprite('cat', 'cat.png', 'cat.json');
        },
        create() {
          ready(this);
        },
      },
    });
  });
  scene.game.loop.stop();
  scene.anims.createFromAseprite('cat');
  const sprite = scene.add.sprite(x, y, 'cat');
  return tags.map(([key, count]) => {
    const shown = [];
    sprite.play({ key, repeat: -1 });
    for (let time = 0; shown.length < count && time < 10000; time++) {
      if (sprite.frame.name !== shown.at(-1)?.key) {
        scene.game.step(time, 0);
        shown.push({ key: sprite.frame.name, time, canvas: scene.game.canvas.toDataURL() });
      }
      sprite.anims.update(time, 1);
    }
    return shown;
  });
}

test('PixiJS plays our tags', (t) =>
  check(t, 'pixi.js/dist/pixi.min.js', async ({ side, x, y, tags }) => {
    const app = new PIXI.Application();
    await app.init({ width: side, height: side, background: '#ff00ff', autoStart: false, preference: 'webgl' });
    const loaded = await PIXI.Assets.load('cat.json');
    loaded.textureSource.scaleMode = 'nearest';
    return tags.map(([tag, count]) => {
      const keys = loaded.data.animations[tag];
      const frames = loaded.animations[tag].map((texture, n) => ({ texture, time: loaded.data.frames[keys[n]].duration }));
      const sprite = new PIXI.AnimatedSprite({ textures: frames, autoUpdate: false, updateAnchor: true, x, y });
      app.stage.removeChildren();
      app.stage.addChild(sprite).play();
      const shown = [];
      for (let time = 0; shown.length < count && time < 10000; time++) {
        if (sprite.texture.label !== shown.at(-1)?.key) {
          app.render();
          shown.push({ key: sprite.texture.label, time, canvas: app.canvas.toDataURL() });
        }
        sprite.update({ deltaTime: 60 / 1000 });
      }
      return shown;
    });
  }));
