import { expect, it } from 'vitest';
import { parseLsof, parsePs } from './macos.ts';

/** Recorded from lsof on Linux. On macOS the device is a hexadecimal number. */
const LSOF = `p16490
f19
tIPv4
d756650
n127.0.0.1:41201
f20
tIPv6
d756651
n[::1]:34131
f21
tIPv6
d756652
n*:36267
f22
tIPv4
d756653
n*:37477
f23
tIPv6
d756654
n127.0.0.1:46185
`;

it("reads each socket's address, and tells the two wildcards apart", () => {
  expect(parseLsof(LSOF).map(({ pid, address, port }) => [pid, address, port])).toEqual([
    [16490, '127.0.0.1', 41201],
    [16490, '::1', 34131],
    [16490, '::', 36267],
    [16490, '0.0.0.0', 37477],
    [16490, '127.0.0.1', 46185],
  ]);
  expect(parseLsof('')).toEqual([]);
});

it("gives another process's socket another id, even with the same device", () => {
  const ids = parseLsof(LSOF + LSOF.replace('p16490', 'p7')).map(({ id }) => id);
  expect(new Set(ids).size).toBe(10);
});

it('takes the session from the environment, which follows the arguments', () => {
  const output =
    '    1     0 /sbin/launchd\n  812   790 env FARHAND_SESSION_ID=a node x PATH=/bin FARHAND_SESSION_ID=b A=1\n';
  expect(parsePs(output)).toEqual([
    { pid: 1, parent: 0, sessionId: undefined },
    { pid: 812, parent: 790, sessionId: 'b' },
  ]);
});
