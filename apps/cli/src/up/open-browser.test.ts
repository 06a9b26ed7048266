import { expect, it } from 'vitest';
import { hasBrowser } from './open-browser.ts';

it.each([
  ['linux', { DISPLAY: ':0' }, true, true],
  ['linux', { WAYLAND_DISPLAY: 'wayland-0' }, true, true],
  ['darwin', {}, true, true],
  ['linux', {}, true, false],
  ['darwin', {}, false, false],
  ['darwin', { SSH_CONNECTION: '::1 1 ::1 22' }, true, false],
  ['linux', { DISPLAY: 'localhost:10', SSH_TTY: '/dev/pts/1' }, true, false],
  ['darwin', { BROWSER: ' None' }, true, false],
  ['darwin', { CI: 'true' }, true, false],
])('on %s with %j, and a terminal: %s, a browser: %s', (platform, env, isTerminal, expected) => {
  expect(hasBrowser({ platform, env, isTerminal })).toBe(expected);
});
