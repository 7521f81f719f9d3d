// The figure that lives on a page, embedded in someone else's. The tests wind the page's clock by hand.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { WEB, dotform, launch, open, scratch, site } from './support.js';

const SCALE = 2;
const folder = scratch();
dotform(folder, 'sheet cat --elevation 48.6 --only sit=sw,s,se --html -o cat.png');
const data = JSON.parse(readFileSync(join(folder, 'cat.json')));
// Its header has no z-index, and its text lies in a positioned box with a background.
writeFileSync(
  join(folder, 'host.html'),
  `<!doctype html><body style="margin: 0"><main style="position: relative; background: #fff; padding: 80px 500px 0 40px">
   ${'<p style="height: 100px">Some text.</p>'.repeat(40)}</main>
   <header style="position: fixed; inset: 0 0 auto; height: 70px; background: #00f"></header>
   <script src="cat.js" data-scale="${SCALE}" defer></script>`,
);
const browser = await launch();
after(() => browser.close());

/** Replaces the page's clock with one that `wind` moves, and which notes the figure after each tick. */
function stopClock() {
  let now = 0;
  const due = [];
  performance.now = () => now;
  window.requestAnimationFrame = (callback) => due.push(callback);
  window.look = () => {
    const canvas = document.querySelector('canvas.dotform');
    const { pose, heading, frame } = canvas.dataset;
    const { left, top } = canvas.getBoundingClientRect();
    return { now, pose, heading: Number(heading), frame: Number(frame), left, top };
  };
  window.wind = (time, tick) =>
    Array.from({ length: time / tick }, () => {
      now += tick;
      due.splice(0).forEach((callback) => callback(now));
      return window.look();
    });
}

async function visit(t, name = 'host.html', options = {}) {
  const address = await site(t, Object.fromEntries([name, 'cat.js'].map((file) => [`/${file}`, join(folder, file)])));
  const page = await open(t, browser, options);
  const asked = [];
  page.on('request', (request) => asked.push(request.url()));
  await page.addInitScript(stopClock);
  await page.goto(`${address}/${name}`);
  const canvas = page.locator('canvas.dotform[data-pose]');
  const box = await canvas.boundingBox();
  // The cell lies at the bottom middle of the canvas.
  const [w, h] = [data.frames[0].frame.w, data.frames[0].frame.h];
  const [dx, dy] = [box.width / 2 + (data.dotform.pivot[0] - w / 2) * SCALE, box.height + (data.dotform.pivot[1] - h) * SCALE];
  const rise = ((data.dotform.pivot[1] - data.dotform.frames[data.animations.cat_idle_s[0]].points.head[1]) / 2) * SCALE;
  const placed = (seen) => ({ ...seen, x: seen.left + dx, y: seen.top + dy - rise });
  const wind = async (time, tick = 20) => (await page.evaluate(([time, tick]) => window.wind(time, tick), [time, tick])).map(placed);
  /** How many of the canvas's pixels are of a heart's red, and of a z's blue. */
  const stamps = async () => {
    const pixels = await canvas.evaluate((own) => [...own.getContext('2d').getImageData(0, 0, own.width, own.height).data]);
    const count = (is) => pixels.filter((_, n) => n % 4 === 0 && pixels[n + 3] === 255 && is(...pixels.slice(n, n + 3))).length;
    return { hearts: count((r, g, b) => r > 200 && g < 80 && b > g), zs: count((r, g, b) => b > 180 && b > r + 40) };
  };
  return { page, asked, wind, stamps, look: async () => placed(await page.evaluate(() => window.look())) };
}

/** The values that a key takes, each once for as long as it lasts. */
const runs = (seen, key) => seen.map((one) => one[key]).filter((value, n, all) => value !== all[n - 1]);

test('its own page needs no other file', async (t) => {
  const { asked, look } = await visit(t, 'cat.html');
  assert.equal((await look()).pose, 'idle');
  assert.equal(asked.filter((url) => !url.startsWith('data:')).length, 1);
});

test('it ignores a pointer within 14 sprite pixels, and goes to one beyond', async (t) => {
  const { page, wind, look } = await visit(t);
  const start = await look();
  await page.mouse.move(start.x + 13 * SCALE, start.y);
  assert.deepEqual(runs(await wind(1000), 'x'), [start.x]);
  await page.mouse.move(start.x + 20 * SCALE, start.y);
  assert.equal((await wind(1000)).at(-1).x, start.x + 6 * SCALE);
});

test("it turns, runs from past 220 px and then walks, at exactly its gaits' speeds", async (t) => {
  const { page, wind, look } = await visit(t);
  const start = await look();
  await page.mouse.move(start.x - 480, start.y);
  const seen = await wind(8000, 5);
  assert.deepEqual([runs(seen, 'pose'), runs(seen, 'heading').slice(-2)], [['idle', 'run', 'walk', 'idle'], [225, 180]]);
  assert.ok(seen.filter((one) => one.heading !== 180).every((one) => one.x === start.x));
  assert.ok(Math.abs(seen.find((one) => one.pose === 'walk').x - (start.x - 480) - 220) <= 6);
  for (const pose of ['run', 'walk']) {
    const own = seen.filter((one) => one.pose === pose);
    const key = data.animations[`cat_${pose}_w`][0];
    const step = data.dotform.frames[key].travel[0] * SCALE;
    const frames = (own.at(-1).now - own[0].now) / data.frames[key].duration;
    assert.ok(Math.abs((own.at(-1).x - own[0].x) / step - frames) <= 1, pose);
    assert.equal(runs(own, 'x').length, runs(own, 'frame').length, 'it moves only as its frame changes');
  }
});

test('it turns to a direction that it can sit in after 5 s, sleeps after 20 s, and wakes with the pointer', async (t) => {
  const { page, wind, look, stamps } = await visit(t);
  const start = await look();
  await page.mouse.move(start.x, start.y - 60);
  const seen = await wind(23000);
  const stopped = seen.findLast((one) => one.pose === 'walk');
  const [sits, sleeps] = ['sit', 'sleep'].map((pose) => seen.find((one) => one.pose === pose).now - stopped.now);
  assert.ok(sits >= 4900 && sits < 5400 && Math.abs(sleeps - 20000) < 100, `${sits}, ${sleeps}`);
  const resting = seen.filter((one) => one.now > stopped.now && one.pose !== 'sleep');
  assert.deepEqual([runs(resting, 'heading'), runs(resting.filter((one) => one.pose === 'sit'), 'heading')], [[90, 135, 180, 225], [225]]);
  assert.ok((await stamps()).zs >= 8);
  await page.mouse.move(stopped.x + 2, stopped.y);
  assert.deepEqual([(await wind(100)).at(-1).pose, (await stamps()).zs], ['idle', 0]);
});

test('it answers a click with hearts and a jump, and lets the click through', async (t) => {
  const { page, wind, look, stamps } = await visit(t);
  const start = await look();
  await page.evaluate(() => addEventListener('click', (event) => (document.title = event.target.localName)));
  await page.mouse.click(start.x, start.y);
  assert.equal((await wind(400)).at(-1).pose, 'jump');
  assert.ok((await stamps()).hearts > 30);
  assert.deepEqual([runs(await wind(2000), 'pose'), (await stamps()).hearts, await page.title()], [['jump', 'idle'], 0, 'main']);
});

test('it scrolls with the text, keeps to its paragraph, and passes under a fixed header', async (t) => {
  const { page, wind, look } = await visit(t);
  const start = await look();
  await page.evaluate(() => scrollTo(0, 50));
  assert.equal((await look()).y, start.y - 50);
  await page.evaluate(() => (document.querySelector('main').style.paddingTop = '203px'));
  await page.evaluate(() => scrollTo(0, 50));
  const shifted = (await wind(20))[0];
  assert.equal(shifted.y, start.y - 50 + 123);
  await page.evaluate((by) => scrollBy(0, by), shifted.y - 70);
  await wind(20);
  const shot = PNG.sync.read(await page.screenshot({ clip: { x: start.x - 50, y: 0, width: 100, height: 100 } })).data;
  const colours = (from, to) => new Set(new Uint32Array(Uint8Array.from(shot.subarray(400 * from, 400 * to)).buffer)).size;
  assert.ok(colours(0, 70) === 1 && colours(70, 100) > 3);
});

test('it comes back to the text being read, and adds nothing to scroll to', async (t) => {
  const { page, wind } = await visit(t);
  const size = () => page.evaluate(() => [document.documentElement.scrollWidth, document.documentElement.scrollHeight]);
  const before = await size();
  await page.evaluate(() => scrollTo(0, 1e6));
  const seen = await wind(15000);
  assert.ok(seen.filter((one) => one.now < 5000).every((one) => one.y < 0));
  assert.ok(seen.at(-1).pose === 'sit' && seen.at(-1).y > 100 && seen.at(-1).y < 500 && seen.at(-1).x > 480);
  await page.mouse.move(999, 599);
  await wind(10000);
  assert.deepEqual(await size(), before);
});

test('it sits still for a reader who asks for reduced motion', async (t) => {
  const { page, wind, look } = await visit(t, 'host.html', { reducedMotion: 'reduce' });
  const start = await look();
  await page.mouse.click(start.x, start.y);
  await page.mouse.move(20, 400);
  const seen = await wind(30000, 50);
  assert.deepEqual(['pose', 'frame', 'x', 'y'].map((key) => runs(seen, key)), [['sit'], [0], [start.x], [start.y]]);
});

test("a model's clips are found by the words in their names", async (t) => {
  const model = JSON.stringify(join(WEB, '../scenes/models/guard.glb'));
  writeFileSync(join(folder, 'guard.toml'), `model = ${model}\nposes = { sneak.clip = "walk", walking_a.clip = "walk", guard_idle.clip = "idle" }`);
  dotform(folder, 'sheet guard.toml --poses attack,sneak,walking_a,guard_idle --html -o guard.png');
  const { page, wind, look } = await visit(t, 'guard.html');
  const start = await look();
  await page.mouse.move(start.x + 120, start.y);
  assert.deepEqual([start.pose, ...runs(await wind(4500), 'pose').slice(-2)], ['guard_idle', 'walking_a', 'guard_idle']);
});
