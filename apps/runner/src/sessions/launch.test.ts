import { randomUUID } from 'node:crypto';
import { mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, it } from 'vitest';
import { type Rig, startRig } from '../../test/rig.ts';
import { runnerStatus, stopSessions } from '../local/without-daemon.ts';
import { issueTicket } from '../state/tickets.ts';
import { enclosingRepo } from '../workspaces/inside.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig();
  mkdirSync(`${rig.cwd}-other/x`, { recursive: true });
  mkdirSync(join(rig.cwd, 'sub'));
  symlinkSync(`${rig.cwd}-other`, join(rig.cwd, 'link'));
});
afterEach(() => stopSessions(rig.home));
afterAll(() => rig.close());

const launch = (params) =>
  rig.server.ask('session.launch', { sessionId: randomUUID(), repoPath: rig.cwd, engine: 'shell', ...params });
const ticketFor = (changes = {}) =>
  issueTicket(rig.home, {
    repoPath: rig.cwd,
    engine: 'shell',
    cwd: rig.cwd,
    args: [],
    env: rig.options.env,
    size: { cols: 80, rows: 24 },
    ...changes,
  });

it.each([
  ['a path that is not registered', () => ({ repoPath: `${rig.cwd}-other` }), 'repo_not_found'],
  ['a folder under a repo', () => ({ repoPath: `${rig.cwd}/sub` }), 'repo_not_found'],
  ['an engine that is not registered', () => ({ engine: 'cat' }), 'unsupported_engine'],
  ['a flag as a conversation', () => ({ conversationId: '--version' }), 'invalid_request'],
  ['a ticket that was never issued', () => ({ ticket: randomUUID() }), 'forbidden'],
  ['a path as a ticket', () => ({ ticket: '../pairing.json' }), 'invalid_request'],
  ["another engine's ticket", () => ({ ticket: ticketFor({ engine: 'claude' }) }), 'forbidden'],
])('refuses a server that asks for %s', async (_name, params, code) => {
  await expect(launch(params())).rejects.toMatchObject({ code });
  expect((await runnerStatus(rig.home)).sessions).toEqual([]);
});

it.each(['/..', '-other/x', '/link/x'])('does not take repo%s as inside the repo', async (suffix) => {
  await expect(launch({ ticket: ticketFor({ cwd: rig.cwd + suffix }) })).rejects.toThrow(/not inside the repo/);
  expect(enclosingRepo(rig.home, rig.cwd + suffix)).toBeUndefined();
});

it('honours a ticket once, and not after a minute', async () => {
  const [ticket, stale] = [ticketFor({ cwd: `${rig.cwd}/sub` }), ticketFor()];
  utimesSync(join(rig.home, 'runner/tickets', stale), 0, Date.now() / 1000 - 61);
  await launch({ ticket });
  for (const used of [ticket, stale])
    await expect(launch({ ticket: used })).rejects.toMatchObject({ code: 'forbidden' });
  expect((await runnerStatus(rig.home)).sessions).toMatchObject([{ cwd: `${rig.cwd}/sub` }]);
});

it('takes no arguments, folder or variables from the server', async () => {
  const sessionId = randomUUID();
  await launch({ sessionId, args: ['--posix'], ownArgs: ['--posix'], cwd: rig.root, env: { ADDED: 'yes' } });
  await rig.send(sessionId, 'echo "[$ADDED|$(basename $PWD)|$(shopt -qo posix && echo posix)]"');
  await expect.poll(() => rig.read(sessionId)).toContain('[|repo|]');
});
