// Follows the tutorial's last steps, and plays its game.

/* global fox */
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { WEB, launch, open, run, scratch, site } from './support.js';

const browser = await launch();
after(() => browser.close());

test("the tutorial's fox walks with the arrow keys, and stands without them", async (t) => {
  const [folder, text] = [scratch(), readFileSync(join(WEB, '../docs/tutorial.md'), 'utf8')];
  for (const [, command] of text.matchAll(/^dotform ((?:new|sheet) .*)$/gm)) run(folder, command.split(' '));
  writeFileSync(join(folder, 'index.html'), text.match(/```html\n(.*?)```/s)[1]);
  const engine = '/node_modules/phaser/dist/phaser.min.js';
  const own = ['index.html', 'fox.png', 'fox.json'].map((name) => [`/${name}`, join(folder, name)]);
  const page = await open(t, browser);
  await page.goto(`${await site(t, { ...Object.fromEntries(own), [engine]: join(WEB, engine) })}/index.html`);
  const playing = (tag) => page.waitForFunction((key) => fox?.anims.currentAnim?.key === key, tag);

  await playing('fox_stand_e');
  await page.keyboard.down('ArrowLeft');
  await playing('fox_walk_w');
  await page.waitForFunction(() => fox.x <= 105);
  await page.keyboard.up('ArrowLeft');
  await playing('fox_stand_w');
  assert.deepEqual(await page.evaluate(() => [Number.isInteger(fox.x), fox.y]), [true, 80]);
});
