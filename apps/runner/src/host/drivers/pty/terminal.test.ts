import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { type Rig, startRig } from '../../../../test/rig.ts';
import { MAX_UNACKNOWLEDGED_BYTES } from './viewer.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

const shown = (viewer) => expect.poll(() => viewer.screen.text());

it('gives a late viewer the scrollback, then live output', async () => {
  const id = await rig.launch();
  await rig.send(id, "seq -f 'row %g.' 500");
  await expect.poll(() => rig.read(id)).toContain('row 500.');
  const viewer = rig.server.watch(id);
  viewer.type("printf '\\xe2'; sleep 0.1; printf '\\x94\\x80\\n'\r");
  await shown(viewer).toMatch(/^─$/m);
  expect(viewer.screen.snapshot(true)).toContain('row 1.');
  expect(viewer.snapshots).toEqual([{ cols: 120, rows: 32 }]);
});

it('runs on past a stalled viewer, which is owed a bounded amount and then catches up', async () => {
  const id = await rig.launch();
  const [stalled, healthy] = [rig.server.watch(id), rig.server.watch(id)];
  stalled.stalled = true;
  await rig.send(id, 'seq 400000; echo finished $((1 + 1))');
  await shown(healthy).toContain('finished 2');
  expect(stalled.received).toBeLessThanOrEqual(MAX_UNACKNOWLEDGED_BYTES);
  stalled.resume();
  await shown(stalled).toContain('finished 2');
  await expect.poll(() => stalled.screen.snapshot(true)).toContain('399000');
});

it('takes its size from the viewer who typed last, and not from one who watches', async () => {
  const id = await rig.launch();
  const [desk, phone] = [rig.server.watch(id), rig.server.watch(id)];
  desk.resize(200, 50);
  desk.type('stty size\r');
  await shown(phone).toMatch(/^50 200$/m);
  phone.resize(40, 20);
  desk.type('echo still $(stty size)\r');
  await shown(phone).toContain('still 50 200');
  expect(phone.snapshots).not.toContainEqual({ cols: 40, rows: 20 });
  phone.type('stty size\r');
  await shown(desk).toMatch(/^20 40$/m);
  expect(desk.snapshots.at(-1)).toEqual({ cols: 40, rows: 20 });
});

it('answers a query once, however many are watching', async () => {
  const id = await rig.launch();
  const viewers = [rig.server.watch(id), rig.server.watch(id)];
  await rig.send(
    id,
    'stty -echo -icanon; printf \'\\033[6n%s\\n\' asked; read -r -d . got; echo "$got" > a; mv a answers',
  );
  for (const viewer of viewers) await shown(viewer).toMatch(/^asked$/m);
  viewers[0].type('.');
  await expect.poll(() => existsSync(join(rig.cwd, 'answers'))).toBe(true);
  expect(readFileSync(join(rig.cwd, 'answers'), 'utf8').match(/\[\d+;\d+R/g)).toHaveLength(1);
});

it('shows the last output before the exit, and saves it', async () => {
  const id = await rig.launch();
  const viewer = rig.server.watch(id);
  viewer.type("exec sh -c 'seq 100000; exit 7'\r");
  await expect.poll(() => viewer.closed).toBe(true);
  expect(viewer.exitCode).toBe(7);
  expect(viewer.screen.text()).toMatch(/\n100000$/);
  await expect.poll(() => rig.server.data(id, 'session.ended')).toEqual([{ reason: 'exited', exitCode: 7 }]);
  expect(rig.server.screens.get(id)).toMatch(/\n100000$/);
});
