// Photographs the preview of a scene, for the manual: node screenshot.js SCENE OUT.png

import { launch, preview } from './support.js';

const [scene, path] = process.argv.slice(2);
const [{ server, address }, browser] = [await preview('.', scene), await launch()];
const page = await browser.newPage({ viewport: { width: 1000, height: 580 } });
await page.goto(address);
await page.locator('canvas[data-version]').hover({ position: { x: 90, y: 290 } });
await page.waitForTimeout(500);
await page.screenshot({ path });
await browser.close();
server.kill();
