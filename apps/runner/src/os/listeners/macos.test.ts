import { expect, it } from 'vitest';
import { macosSystem, parseLsof, parsePs } from './macos.ts';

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

/** Written after the layout of macOS's `netstat -anv`, and not taken from a Mac. */
const netstat = (pid, clientPort) => `Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address    Foreign Address  (state)     rhiwat shiwat    pid   epid  state    options
tcp4       0      0  127.0.0.1.41201  127.0.0.1.${clientPort}  ESTABLISHED 408300 146988  ${pid}      0 0x0102 0x00000004
tcp4       0      0  127.0.0.1.41201  *.*              LISTEN      131072 131072  ${pid}      0 0x0100 0x00000006
`;

it('runs lsof and ps again only when a listening socket changes, or when netstat shows none', async () => {
  const output = { netstat: '', lsof: LSOF, ps: 'node vite\n' };
  const ran = [];
  const system = macosSystem({
    async run(program) {
      const name = program.split('/').at(-1);
      if (name !== 'netstat') ran.push(name);
      return output[name];
    },
  });
  for (let look = 0; look < 5; look++) {
    output.netstat = netstat(16490, 50000 + look);
    expect(await system.listeners()).toHaveLength(5);
    expect(await system.commandLine(16490)).toEqual(['node', 'vite']);
  }
  expect(ran).toEqual(['lsof', 'ps']);

  Object.assign(output, { netstat: netstat(7, 50000), lsof: LSOF.replace('p16490', 'p7') });
  expect((await system.listeners())[0].pid).toBe(7);
  output.netstat = '';
  await system.listeners();
  output.lsof = '';
  expect(await system.listeners()).toEqual([]);
});
