import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { DAMAGE } from '../../apps/runner/test/damage.ts';
import { UpHome } from '../support/up.ts';

const scratch = new UpHome();
const inHome = (path) => join(scratch.home, path);
/** Nothing could make these again. */
const IRREPLACEABLE = ['runner/pairing.json', 'server/secret', 'server/public-url'].map(inHome);
const OTHERS = ['runner/link.json', 'runner/daemon.json', 'server/up.json'].map(inHome);

let up: Awaited<ReturnType<UpHome['up']>>;
let session;
beforeAll(async () => {
  up = await scratch.up();
  scratch.env.FARHAND_PORT = new URL(up.api.url).port;
  await scratch.cli(['up', '--public-url', up.api.url]);
});
beforeEach(async () => {
  // A machine that is paired again leaves its sessions behind.
  const [live] = await up.api.list('GET /v1/sessions', { query: { state: 'live' } });
  session = live ?? (await up.api.startSession((await up.api.list('GET /v1/repos'))[0].id, { engine: 'shell' }));
});
afterAll(() => scratch.close());

it.each(['empty', 'cut short', 'full of NULs'])('starts as it was, with its own state files %s', async (how) => {
  const read = () => IRREPLACEABLE.map((file) => readFileSync(file, 'utf8'));
  const [before, lock] = [read(), readFileSync(inHome('runner/daemon.json'))];
  await up.process.stop();
  writeFileSync(inHome('runner/daemon.json'), lock);
  [...IRREPLACEABLE, ...OTHERS].forEach(DAMAGE[how]);

  expect(await scratch.cli(['runner', 'status'])).toMatchObject({ code: 0, stderr: '' });
  up = await scratch.up();
  expect(read()).toEqual(before);
  const terminal = await up.api.tool('read_terminal', { repo: 'project' });
  expect(terminal).toMatchObject({ ok: true, live: true, sessionId: session.id });
});

it('names in doctor and in status what it cannot repair, each with its remedy', async () => {
  const files = [`runner/sessions/${session.id}/journal.jsonl`, 'server/postgres/password'].map(inHome);
  const whole = files.map((file) => readFileSync(file));
  files.forEach(DAMAGE.empty);
  const [doctor, status] = await Promise.all([scratch.cli(['doctor', '--json']), scratch.cli(['runner', 'status'])]);
  for (const [index, file] of files.entries()) writeFileSync(file, whole[index]);
  for (const file of files) {
    const finding = { check: 'files', detail: expect.stringContaining(file), fix: expect.stringMatching(/\w/) };
    expect(JSON.parse(doctor.stdout).items).toContainEqual(expect.objectContaining(finding));
    expect(status.stdout).toContain(`${file} is damaged. `);
  }
});

it.each([
  ['server/up.json', 0],
  ['runner/pairing.json', 1],
])('is listed once after %s is lost with its spare', async (file, newPairings) => {
  const pairings = async () => (await up.api.list('GET /v1/audit', { query: { action: 'runner.paired' } })).length;
  const before = await pairings();
  await up.process.stop();
  for (const path of [file, `${file}.spare`]) rmSync(inHome(path));
  up = await scratch.up();
  expect(await up.api.list('GET /v1/runners')).toMatchObject([{ connectivity: 'online' }]);
  expect(await pairings()).toBe(before + newPairings);
});
