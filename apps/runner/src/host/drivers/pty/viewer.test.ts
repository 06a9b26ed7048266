import { afterEach, expect, it, vi } from 'vitest';
import { Screen } from './screen.ts';
import { MAX_UNACKNOWLEDGED_BYTES, Viewer } from './viewer.ts';
import { ViewerGroup } from './viewer-group.ts';

/** A viewer that has acknowledged nothing when its program ends. */
function behindAtExit() {
  const screen = new Screen();
  const seen = { text: '', types: [] };
  function send(frame) {
    if (frame.type) seen.types.push(frame.type);
    else seen.text += frame;
  }
  const viewer = new Viewer({ send, end: () => seen.types.push('end') }, screen);
  for (const output of ['.'.repeat(300_000), '\r\nlast words']) {
    screen.write(output);
    viewer.output(Buffer.from(output));
  }
  viewer.finish(0);
  return { viewer, seen };
}

it('tells a slow viewer of the exit only after the last output', () => {
  const { viewer, seen } = behindAtExit();
  expect(seen.types).toEqual(['snapshot']);
  viewer.acknowledge(seen.text.length);
  expect(seen.text.endsWith('last words')).toBe(true);
  expect(seen.types).toEqual(['snapshot', 'exit', 'end']);
});

it('leaves a viewer that never catches up with the last screen', () => {
  const { viewer, seen } = behindAtExit();
  viewer.dismiss();
  expect(seen.text.slice(-100)).toContain('last words');
  expect(seen.text.length).toBeLessThanOrEqual(MAX_UNACKNOWLEDGED_BYTES);
  expect(seen.types).toEqual(['snapshot', 'snapshot', 'exit', 'end']);
});

afterEach(() => vi.useRealTimers());

/** A screen and its viewers, on a clock that the test moves. */
function theatre() {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] });
  const screen = new Screen();
  const viewerGroup = new ViewerGroup(screen, () => {});
  function print(output) {
    screen.write(output);
    viewerGroup.output(output);
  }
  function join(ownTerminal?) {
    const seen = {
      screen: new Screen(),
      screens: [],
      bytes: 0,
      frames: [],
      acknowledge,
      type: () => viewerGroup.typed(viewer),
    };
    function send(frame) {
      if (frame.type === 'snapshot') {
        seen.screens.push(seen.screen.text());
        seen.screen = new Screen();
      }
      if (frame.type) return;
      seen.bytes += frame.length;
      seen.frames.push(frame.toString());
      seen.screen.write(frame.toString());
    }
    const viewer = viewerGroup.join({ send, end: () => {} }, ownTerminal);
    function acknowledge() {
      viewerGroup.receive(viewer, { type: 'ack', bytes: seen.bytes });
    }
    return seen;
  }
  return { screen, print, join };
}

/** 33 kB of numbered lines. */
const part = (number) =>
  Array.from({ length: 300 }, (_, line) => `${`${number}.${line}`.padEnd(108, '.')}\r\n`).join('');

it('relays a burst whole, a long flood as screens, and all of it to a terminal on the machine', () => {
  const { screen, print, join } = theatre();
  const [remote, local] = [join(), join(screen.size)];
  for (let number = 0; number < 300; number++) {
    if (number === 50) expect(remote.screens).toHaveLength(1);
    print(part(number));
    for (const viewer of [remote, local]) viewer.acknowledge();
    vi.advanceTimersByTime(1);
  }
  expect(local.screens).toHaveLength(1);
  expect(remote.bytes).toBeLessThan(local.bytes / 3);
  expect(remote.screens.length).toBeGreaterThan(3);

  vi.advanceTimersByTime(50);
  expect(remote.screen.text()).toBe(screen.text());
  vi.advanceTimersByTime(300);
  remote.acknowledge();
  expect(remote.screen.text(2000)).toBe(screen.text(2000));
});

it('shows nothing twice to a viewer that resumes while output waits for another', () => {
  const { screen, print, join } = theatre();
  const [remote, local] = [join(), join(screen.size)];
  for (let number = 0; number < 70; number++) {
    print(part(number));
    for (const viewer of [remote, local]) viewer.acknowledge();
  }
  vi.advanceTimersByTime(39);
  for (const output of ['sent at once\r\n', 'waits for more\r\n']) print(output);
  vi.advanceTimersByTime(10);
  expect(remote.screen.text()).toBe(screen.text());
});

it('shows nothing twice to a viewer whose acknowledgement brings a snapshot', () => {
  const { screen, print, join } = theatre();
  const [slow, quick] = [join(), join()];
  for (let number = 0; number < 20; number++) {
    print(part(number));
    quick.acknowledge();
  }
  print('waits for more\r\n');
  slow.acknowledge();
  vi.advanceTimersByTime(10);
  expect(slow.screen.text()).toBe(screen.text());
});

it('answers a key at once in a flood that is past the rate limit', () => {
  const { screen, print, join } = theatre();
  const viewer = join();
  for (let number = 0; number < 70; number++) {
    print(part(number));
    viewer.acknowledge();
  }
  expect(viewer.screen.text()).not.toBe(screen.text());
  viewer.type();
  print(`${part(70)}prompt`);
  expect(viewer.screen.text()).toBe(screen.text());
});

it('shows a slow viewer whole screens in a flood, even if one is larger than its window', () => {
  const { print, join } = theatre();
  const viewer = join();
  const gaudy = `\x1b[H${Array.from({ length: 120 * 32 - 3 }, (_, cell) => `\x1b[38;5;${cell % 200}mx`).join('')}end`;
  viewer.acknowledge();
  for (let round = 0; round < 30; round++) {
    for (let times = 0; times < 6; times++) print(gaudy);
    vi.advanceTimersByTime(200);
    viewer.acknowledge();
  }
  expect(viewer.screens.slice(-3).map((text) => text.length)).toEqual([3840, 3840, 3840]);
});

it('never cuts a character between two frames', () => {
  const { print, join } = theatre();
  const viewer = join();
  print('—'.repeat(40_000));
  expect(viewer.frames.length).toBeGreaterThan(2);
  expect(viewer.frames.join('')).not.toContain('\ufffd');
});
