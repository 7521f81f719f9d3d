// Each kind of video plays in Chromium, in the picture's own colours.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { PNG } from 'pngjs';
import { dotform, launch, scratch } from './support.js';

const folder = scratch();
writeFileSync(join(folder, 'elk.toml'), 'figure = { species = "elk", color = "#e2553f" }\noverlay.title = "Elk"');
dotform(folder, 'render elk.toml --scale 4 -o elk.png');
const picture = PNG.sync.read(readFileSync(join(folder, 'elk.png')));
const browser = await launch();
after(() => browser.close());

/** Gives its length and its first frame's pixels, once it has played to its end. */
async function play(source) {
  const video = Object.assign(document.createElement('video'), { src: source, muted: true });
  const event = (name) => new Promise((resolve, reject) => Object.assign(video, { [`on${name}`]: resolve, onerror: reject }));
  await event('loadeddata');
  const first = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  await Promise.all([event('ended'), video.play()]);
  video.currentTime = 0;
  await event('seeked');
  first.getContext('2d').drawImage(video, 0, 0);
  const { data } = first.getContext('2d').getImageData(0, 0, first.width, first.height);
  // The middle of each of the picture's pixels.
  const middles = data.filter((_, at) => (at >> 2) % 4 === 1 && Math.floor(at / 4 / first.width) % 4 === 1);
  return { seconds: video.duration, width: first.width, middles: [...middles] };
}

for (const kind of ['mp4', 'webm']) {
  test(`a .${kind} plays`, async () => {
    dotform(folder, `render elk.toml --frames 5 --fps 10 -o elk.${kind}`);
    const source = `data:video/${kind};base64,${readFileSync(join(folder, `elk.${kind}`), 'base64')}`;
    const { seconds, width, middles } = await (await browser.newPage()).evaluate(play, source);
    assert.deepEqual([seconds, width], [0.5, picture.width]);
    const wanted = picture.data.filter((_, at) => (at >> 2) % 4 === 1 && Math.floor(at / 4 / width) % 4 === 1);
    const off = middles.filter((byte, at) => Math.abs(byte - wanted[at]) > 8).length;
    assert.ok(middles.length === wanted.length && off < wanted.length / 50, `${off} bytes are off`);
  });
}
