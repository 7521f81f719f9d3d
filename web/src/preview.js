// The live preview's page. The server draws; this asks for what the controls say, and shows it.

/**
 * @typedef {{ size: number[], objects: number, frames: number, fps: number, remarks: string[] }} Scene
 * @typedef {{ version: string, name: string, error: ?string, scene: ?Scene, hours: string[], views: string[] }} State
 */

const ZOOMS = [1, 2, 3, 4, 5, 6, 8, 12, 16, 24];
/** How long to wait before looking for a server that has stopped, in milliseconds. */
const RETRY = 1000;

const element = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const [frame, heading, azimuth] = /** @type {HTMLInputElement[]} */ (['frame', 'heading', 'azimuth'].map(element));
const [view, hour, zoom] = /** @type {HTMLSelectElement[]} */ (['view', 'hour', 'zoom'].map(element));
const canvas = /** @type {HTMLCanvasElement} */ (element('picture'));

/** @type {State | undefined} */
let state;
/** What is wrong besides the file: with this frame, or with the server. */
let trouble = '';
/** The request that drew the picture on show. */
let shown = new URLSearchParams();
/** @type {PointerEvent | undefined} */
let pointer;
/** When frame 0 was due, while the film plays. @type {number | undefined} */
let started;

/** Runs one `job` at a time. However often it is asked for meanwhile, it runs once more. @param {() => Promise<void>} job */
function singly(job) {
  let [busy, again] = [false, false];
  return async () => {
    again = true;
    if (busy) return;
    for (busy = true; again; ) {
      again = false;
      await job().catch(stopped);
    }
    busy = false;
  };
}

function stopped() {
  trouble = 'The preview has stopped. This page will catch up if it is started again on this port.';
  showNotes();
}

function showNotes() {
  for (const [id, text] of [['error', state?.error ?? trouble], ['remarks', state?.scene?.remarks.join('\n') ?? '']]) {
    Object.assign(element(id), { textContent: text, hidden: text === '' });
  }
}

/** Zoom is in the screen's own pixels, so that every pixel of the picture is the same size on any display. */
function resize() {
  const stage = element('stage');
  const fits = Math.min(stage.offsetWidth / canvas.width, stage.offsetHeight / canvas.height) * devicePixelRatio;
  const times = Number(zoom.value) || Math.max(1, Math.min(64, Math.floor(fits)));
  canvas.style.width = `${(canvas.width * times) / devicePixelRatio}px`;
  canvas.style.height = `${(canvas.height * times) / devicePixelRatio}px`;
  canvas.dataset.zoom = String(times);
}

const inspect = singly(async () => {
  let text = state?.scene ? `${state.scene.size.join(' × ')}, objects: ${state.scene.objects}` : '';
  if (pointer) {
    const box = canvas.getBoundingClientRect();
    const x = Math.floor(((pointer.clientX - box.left) / box.width) * canvas.width);
    const y = Math.floor(((pointer.clientY - box.top) / box.height) * canvas.height);
    const response = await fetch(`pixel?${shown}&x=${x}&y=${y}`);
    if (response.ok) {
      const { object, material, step, color } = await response.json();
      const what = object && `object ${object.id}: ${object.species ?? object.kind}, ${object.size_px.toFixed(1)} px, ${object.painter}`;
      text = [`${x}, ${y}`, what ?? 'ground', `${material} step ${step}`, color ?? 'transparent'].join('  ·  ');
    }
  }
  element('pixel').textContent = text;
});

const draw = singly(async () => {
  element('heading-shown').textContent = `${heading.value}°`;
  element('azimuth-shown').textContent = `${azimuth.value}°`;
  if (!state?.scene) return;
  const { version, scene } = state;
  const asked = new URLSearchParams([frame, heading, azimuth, view, hour].map(({ id, value }) => [id, value]));
  const response = await fetch(`picture?${asked}`);
  trouble = response.ok ? '' : await response.text();
  showNotes();
  if (!response.ok) return;
  const picture = await createImageBitmap(await response.blob());
  [canvas.width, canvas.height, shown] = [picture.width, picture.height, asked];
  canvas.getContext('2d')?.drawImage(picture, 0, 0);
  picture.close();
  Object.assign(canvas.dataset, { version, shot: String(asked) });
  element('frame-shown').textContent = `frame ${asked.get('frame')} of ${scene.frames}, ${scene.fps} fps`;
  resize();
  inspect();
});

/** @param {boolean} playing */
function play(playing) {
  started = playing ? performance.now() - (1000 * frame.valueAsNumber) / (state?.scene?.fps ?? 1) : undefined;
  element('play').textContent = playing ? 'Pause' : 'Play';
}

/** A film keeps its own time, and drops the frames that there is none to draw. */
function tick() {
  if (started !== undefined && state?.scene) {
    const due = Math.floor(((performance.now() - started) / 1000) * state.scene.fps) % state.scene.frames;
    if (due !== frame.valueAsNumber) {
      frame.valueAsNumber = due;
      draw();
    }
  }
  requestAnimationFrame(tick);
}

/** The server holds each of these requests until the scene has been saved. */
async function follow() {
  for (;;) {
    try {
      /** @type {State} */
      const next = await (await fetch(`state?after=${state?.version ?? ''}`)).json();
      if (next.version === state?.version) continue;
      if (!state) {
        view.append(...next.views.map((name) => new Option(name)));
        hour.append(...next.hours.map((name) => new Option(name)));
      }
      state = next;
      document.title = element('name').textContent = state.name;
      frame.max = String((state.scene?.frames ?? 1) - 1);
      showNotes();
      draw();
    } catch {
      if (state) state = { ...state, version: '', error: null };
      stopped();
      await new Promise((later) => setTimeout(later, RETRY));
    }
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.target !== document.body || event.ctrlKey || event.metaKey || event.altKey) return;
  const zooms = { '+': 1, '=': 1, '-': -1 }[event.key];
  const steps = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (zooms) {
    const beyond = ZOOMS.filter((times) => (times - Number(canvas.dataset.zoom)) * zooms > 0);
    zoom.value = String(beyond.at(zooms > 0 ? 0 : -1) ?? zoom.value);
    resize();
  } else if (steps) {
    play(false);
    frame.stepUp(steps);
    draw();
  } else if (event.key === ' ') {
    play(started === undefined);
  } else {
    return;
  }
  event.preventDefault();
}

zoom.append(...ZOOMS.map((times) => new Option(`${times}×`, String(times))));
zoom.addEventListener('input', resize);
addEventListener('resize', resize);
addEventListener('keydown', press);
for (const control of [frame, heading, azimuth, view, hour]) control.addEventListener('input', draw);
frame.addEventListener('input', () => play(false));
element('play').addEventListener('click', () => play(started === undefined));
for (const kind of /** @type {const} */ (['pointermove', 'pointerleave'])) {
  canvas.addEventListener(kind, (event) => {
    pointer = kind === 'pointermove' ? event : undefined;
    inspect();
  });
}
follow();
tick();

export {};
