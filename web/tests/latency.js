// Times the preview, from saving a small scene to the first frame that the browser draws with it.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { WEB, launch, preview, scratch } from './support.js';

const SAVES = 21;
const [folder, text] = [scratch(), readFileSync(join(WEB, '../scenes/camp.toml'), 'utf8')];
writeFileSync(join(folder, 'scene.toml'), text);
const [{ server, address }, browser] = [await preview(folder, 'scene.toml'), await launch()];
const page = await browser.newPage();
await page.goto(address);
await page.locator('canvas[data-version]').waitFor();
const times = [];
for (let n = 0; n < SAVES; n++) {
  await page.evaluate(() => {
    window.drawn = new Promise((done) => {
      const seen = () => requestAnimationFrame(() => done(Date.now()));
      new MutationObserver(seen).observe(document.querySelector('canvas'), { attributeFilter: ['data-version'] });
    });
  });
  await pause(100);
  const saved = Date.now();
  writeFileSync(join(folder, 'scene.toml'), text.replace(/^seed = \d+/m, `seed = ${100 + n}`));
  times.push((await page.evaluate(() => window.drawn)) - saved);
}
times.sort((a, b) => a - b);
console.log(`preview: median ${times[(SAVES - 1) / 2]} ms, worst ${times.at(-1)} ms over ${SAVES} saves`);
await browser.close();
server.kill();
