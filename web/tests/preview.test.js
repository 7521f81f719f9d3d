// The live preview, in a browser and over plain HTTP.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { dotform, launch, open, preview, scratch } from './support.js';

const SET = 'canvas.size = [96, 64]\ncamera = { px_per_m = 20, elevation = 30, target = [0, 0, 0.5] }\n';
const BEAR = `${SET}figure = { species = 'bear', pose = 'walk' }\n`;
const browser = await launch();
after(() => browser.close());

async function start(t, text) {
  const folder = scratch();
  /** As many editors save: by putting a new file in the old one's place. */
  const save = (name, content) => {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, 'new'), content);
    renameSync(join(folder, 'new'), join(folder, name));
  };
  save('scene.toml', text);
  const { server, address } = await preview(folder, 'scene.toml');
  const page = await open(t, browser);
  t.after(() => server.kill());
  await page.goto(address);
  /** Waits until the canvas holds what `render` draws for some text. */
  const shows = async (scene, flags = '') => {
    writeFileSync(join(folder, 'same.toml'), scene);
    dotform(folder, `render same.toml -o same.png${flags}`);
    await page.waitForFunction((wanted) => {
      const canvas = document.querySelector('canvas');
      return canvas.width > 0 && canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.join() === wanted;
    }, PNG.sync.read(readFileSync(join(folder, 'same.png'))).data.join());
  };
  return { folder, address, page, save, shows };
}

test('it redraws when the scene is saved, and shows a mistake over the last good picture', async (t) => {
  const { folder, page, save, shows } = await start(t, BEAR);
  await shows(BEAR);
  const elk = BEAR.replace('bear', 'elk');
  writeFileSync(join(folder, 'scene.toml'), elk);
  await shows(elk);
  save('scene.toml', BEAR.replace('bear', '<b>baer'));
  assert.match(await page.getByRole('alert').textContent(), /unknown species `<b>baer`[^]*scene\.toml:3:/);
  await shows(elk);
  save('scene.toml', BEAR);
  await page.getByRole('alert').waitFor({ state: 'hidden' });
  await shows(BEAR);
});

test('it follows the files that the scene uses, even before they exist', async (t) => {
  const scene = `${SET}table = { file = 'data/herd.csv', species = 'wolf.toml' }`;
  const { page, save, shows } = await start(t, scene);
  await page.getByRole('alert').filter({ hasText: 'herd.csv' }).waitFor();
  save('data/herd.csv', 'x,y\n0,0');
  await page.getByRole('alert').filter({ hasText: 'wolf.toml' }).waitFor();
  for (const [name, text] of [['wolf.toml', 'extends = "cougar"'], ['data/herd.csv', 'x,y\n1,0'], ['wolf.toml', 'extends = "bear"']]) {
    save(name, text);
    await shows(scene);
  }
});

test('it has controls for the hour, the heading, the camera and the frame, and plays', async (t) => {
  const film = `${BEAR}animation.frames = 9\n`;
  const { page, shows } = await start(t, film);
  await shows(film);
  await page.locator('#frame').fill('5');
  await shows(film, ' --range 5');
  await page.getByLabel('Hour').selectOption('dusk');
  await page.locator('#azimuth').fill('90');
  await shows(`${film}sun.hour = 'dusk'`.replace('elevation', 'azimuth = 90, elevation'), ' --range 5');
  await page.getByRole('button', { name: 'Play' }).click();
  for (const frame of [8, 1]) await page.waitForFunction((n) => document.querySelector('#frame').valueAsNumber === n, frame);

  const still = await start(t, BEAR);
  await still.page.locator('#heading').fill('135');
  await still.shows(BEAR.replace('pose', 'heading = 135, pose'));
});

test('it zooms by whole numbers, shows the buffers, and names what is under the pointer', async (t) => {
  const { page, shows } = await start(t, BEAR);
  await shows(BEAR);
  const canvas = page.locator('canvas');
  const fitted = await canvas.boundingBox();
  assert.ok(fitted.width > 96 && fitted.width % 96 === 0);
  await page.getByLabel('Zoom').selectOption('3');
  assert.equal((await canvas.boundingBox()).width, 288);
  await canvas.hover({ position: { x: 3 * 46 + 1, y: 3 * 28 + 1 } });
  await page.getByText(/46, 28.*object 1: bear.*traced.*bear\.coat\S* step \d/).waitFor();
  await canvas.hover({ position: { x: 4, y: 4 } });
  await page.getByText(/1, 1.*ground.*grass step \d/).waitFor();

  const [views, pictures] = [await page.locator('#view option').allTextContents(), new Set()];
  for (const view of views) {
    await page.getByLabel('View').selectOption(view);
    await page.locator(`canvas[data-shot*="view=${view}&"]`).waitFor();
    pictures.add(await canvas.evaluate((own) => own.toDataURL()));
  }
  assert.ok(views.includes('normal') && pictures.size >= 9);
});

test('it listens on 127.0.0.1, and serves no files and no other site', async (t) => {
  const { folder, address } = await start(t, BEAR);
  const { hostname, port } = new URL(address);
  const status = async (path, more = {}) => {
    const [response] = await once(request({ hostname, port, path, agent: false, ...more }).end(), 'response');
    return response.resume().statusCode;
  };
  assert.equal(hostname, '127.0.0.1');
  for (const path of ['/scene.toml', '/../scene.toml', '/%2e%2e/scene.toml', join(folder, 'scene.toml'), '/preview.js/../scene.toml']) {
    assert.equal(await status(path), 404, path);
  }
  for (const path of ['/picture?view=scene.toml', '/picture?heading=nan', '/picture?hour=x', '/pixel?x=96', '/pixel?y=-1']) {
    assert.equal(await status(path), 422, path);
  }
  assert.equal(await status('/state', { headers: { Host: `elsewhere.test:${port}` } }), 403);
  assert.equal(await status('/', { method: 'POST' }), 405);
  assert.equal(await status('/picture?frame=999999'), 200);
});
