import { expect, it } from 'vitest';
import { Screen } from './screen.ts';
import { MAX_UNACKNOWLEDGED_BYTES, Viewer } from './viewer.ts';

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
