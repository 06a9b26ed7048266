import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { type Rig, startRig } from '../test/rig.ts';
import { HostClient } from './host/client.ts';
import { readRecords } from './sessions/records.ts';

const BODY = 'Zq7'.repeat(14);
const TOKEN = `ghp_${BODY}`;
const ANY_PART = /Zq7Zq7/;
const KEY_LINES = `${'Zq7A'.repeat(4)}${BODY}Zq7Zq7\n`.repeat(50);

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
});
afterAll(() => rig.close());

async function show(output: string) {
  const id = await rig.launch();
  writeFileSync(join(rig.cwd, id), `${output}\nthe end\n`);
  await rig.send(id, `cat ${id}`);
  await expect.poll(() => rig.read(id)).toContain('the end');
  return id;
}

// The terminal has 120 columns and 32 rows.
it.for([
  ['on one row', `GH=${TOKEN}`],
  ['that the terminal wrapped', `${'.'.repeat(100)}${TOKEN}`],
  ['that a program broke over indented rows', `  ${'.'.repeat(100)}${TOKEN.slice(0, 16)}\n    ${TOKEN.slice(16)}`],
  ['that a program broke inside a frame', `│ ${'.'.repeat(74)}${TOKEN.slice(0, 42)} │\n│ ${BODY.slice(0, 12)}   │`],
  ['that a program broke at a hyphen', `  use sk-ant-\n  api03-${BODY}`],
  ['whose first row has scrolled away', `${'.'.repeat(110)}${TOKEN}${'\nmore'.repeat(29)}`],
  ['whose first line has scrolled away', `-----BEGIN PRIVATE KEY-----\n${KEY_LINES}-----END PRIVATE KEY-----`],
  ['whose first line a pager does not show', `${KEY_LINES.slice(0, 650)}Zq7Zq7==\n-----END RSA PRIVATE KEY-----`],
])('masks a secret %s in every screen', async ([, output]) => {
  const id = await show(output);
  expect(await rig.read(id)).not.toMatch(ANY_PART);
  expect(await rig.read(id)).toContain('[masked]');
  await rig.server.ask('session.stop', { sessionId: id });
  expect(rig.server.screens.get(id)).toContain('the end');
  expect(rig.server.screens.get(id)).not.toMatch(ANY_PART);
});

it('leaves the rows around a secret as they are', async () => {
  const id = await show(`GH=${TOKEN}\n  OTHER=1\nhttp://localhost:3000\nme@host`);
  expect(await rig.read(id)).toContain('GH=[masked]\n  OTHER=1\nhttp://localhost:3000\nme@host');
});

it('masks an event of any type', async () => {
  const id = await rig.launch();
  const host = new HostClient(readRecords(rig.home).find((record) => record.id === id).socket);
  await host.request('notice', { code: 'draft_saved', text: TOKEN }).finally(() => host.close());
  await expect.poll(() => rig.server.data(id, 'notice')).toEqual([{ code: 'draft_saved', text: '[masked]' }]);
});

it('masks what a failed launch printed, before it cuts that short', async () => {
  const broken = join(rig.root, 'broken');
  writeFileSync(broken, `#!/bin/sh\necho ${TOKEN} ${'.'.repeat(570)}\nexit 3\n`, { mode: 0o700 });
  await rig.restart({ SHELL: broken });
  onTestFinished(() => rig.restart());
  await expect(rig.launch()).rejects.toThrow(/code 3: "\[masked\] \./);
});
