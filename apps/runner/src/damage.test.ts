import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { DAMAGE } from '../test/damage.ts';
import { type Rig, startRig } from '../test/rig.ts';
import { addEngine, addRepo, runnerStatus, startRunner, stopSessions } from './index.ts';
import { processes } from './os/processes.ts';
import { readRecords } from './sessions/records.ts';
import { sessionFiles, statePath } from './state/layout.ts';
import { repoKey } from './workspaces/repos.ts';

let rig: Rig;
let neighbour: string;
beforeAll(async () => {
  rig = await startRig();
  neighbour = await rig.launch();
});
afterAll(() => rig.close());

const pidOf = (id) => rig.server.data(id, 'session.started')[0].pid;
const recordOf = (id) => readRecords(rig.home).find((record) => record.id === id);
const named = async () => (await runnerStatus(rig.home)).damaged.map(({ path }) => path);

async function expectWorking(id: string) {
  const { messageId } = await rig.send(id, 'true');
  await expect.poll(() => rig.server.data(id, 'message.state')).toContainEqual({ id: messageId, state: 'delivered' });
}

async function usedSession() {
  const id = await rig.launch();
  await expectWorking(id);
  const pids = [pidOf(id), processes.find(pidOf(id)).parent];
  return { id, pids, files: sessionFiles(rig.home, id) };
}

async function expectLost({ id, pids }, file: string) {
  const lost = { reason: 'lost', detail: expect.stringContaining(file) };
  await expect.poll(() => rig.server.data(id, 'session.ended')).toMatchObject([lost]);
  await expect.poll(() => pids.map(processes.find)).toEqual([undefined, undefined]);
  expect(await rig.server.ask('session.stop', { sessionId: id })).toEqual({});
}

describe.each(['journal', 'record'])("a session's damaged %s", (which) => {
  it.each(Object.keys(DAMAGE))('costs that session alone, and is named: %s', async (how) => {
    const session = await usedSession();
    await rig.runner().stop();
    DAMAGE[how](session.files[which]);
    await rig.restart();
    await expectLost(session, session.files[which]);
    expect(await named()).toContain(session.files[which]);
    await expectWorking(neighbour);
  });
});

describe('a journal', () => {
  it('that is emptied under a running daemon ends its session, and returns no message that was typed', async () => {
    const session = await usedSession();
    DAMAGE.empty(session.files.journal);
    await expectLost(session, session.files.journal);
    await rig.restart();
    const messageId = rig.server.data(session.id, 'message.state')[0].id;
    expect(await rig.server.ask('message.check', { sessionId: session.id, messageId })).toEqual({ taken: true });
  });

  it('that lost whole lines in a power cut ends its session', async () => {
    const session = await usedSession();
    await rig.runner().stop();
    process.kill(session.pids[1], 'SIGKILL');
    const lines = readFileSync(session.files.journal, 'utf8').split(/(?<=\n)/);
    writeFileSync(session.files.journal, lines.slice(0, 3).join(''));
    await rig.restart();
    await expectLost(session, session.files.journal);
  });
});

it.each(Object.keys(DAMAGE))('repairs the copy of the host, at a launch and at a start: %s', async (how) => {
  const { runtime } = recordOf(neighbour);
  const files = [
    join(runtime, 'host.cjs'),
    join(runtime, 'hook.cjs'),
    statePath(rig.home, 'hook'),
    statePath(rig.home, 'node'),
  ];
  const sizes = () => files.map((file) => readFileSync(file, 'latin1').replaceAll('\0', '').length);
  const before = sizes();
  files.forEach(DAMAGE[how]);
  await expectWorking(await rig.launch());
  expect(sizes()).toEqual(before);
  files.forEach(DAMAGE[how]);
  await rig.restart();
  expect(sizes()).toEqual(before);
});

it.each(Object.keys(DAMAGE))('names a damaged repo and engine, and offers the others: %s', async (how) => {
  const path = join(rig.root, 'second');
  mkdirSync(path, { recursive: true });
  const add = () => {
    addRepo(rig.home, { path }, rig.options.env);
    addEngine(rig.home, { name: 'mine', command: ['/bin/cat'] });
  };
  add();
  const repoFile = join(statePath(rig.home, 'repos'), `${repoKey(path)}.json`);
  const files = [repoFile, join(statePath(rig.home, 'engines'), 'mine.json')];
  files.forEach(DAMAGE[how]);
  expect(await named()).toEqual(expect.arrayContaining(files));
  await rig.restart();
  expect(rig.server.inventory.repos.map(({ name }) => name)).toEqual(['repo']);
  await expectWorking(neighbour);
  const launch = rig.server.ask('session.launch', { sessionId: randomUUID(), repoPath: path, engine: 'shell' });
  await expect(launch).rejects.toThrow(`${repoFile} is damaged`);
  add();
  expect((await named()).filter((file) => files.includes(file))).toEqual([]);
});

it('writes its lock again, so that no second daemon starts', async () => {
  await rig.runner().stop();
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(async () => {
    await rig.runner().stop();
    vi.useRealTimers();
    await rig.restart();
  });
  await rig.restart();
  DAMAGE.empty(statePath(rig.home, 'daemon.json'));
  vi.advanceTimersByTime(5000);
  expect((await runnerStatus(rig.home)).daemonRunning).toBe(true);
  await expect(startRunner(rig.options)).rejects.toThrow(/already running/);
});

it('types a message at the first try after a socket was removed and the daemon restarted', async () => {
  await rig.runner().stop();
  const { socket } = recordOf(neighbour);
  rmSync(socket);
  await rig.restart();
  await expectWorking(neighbour);
  expect(existsSync(socket)).toBe(true);
});

it('stops a session with a damaged journal while no daemon runs', async () => {
  const { pids, files } = await usedSession();
  onTestFinished(async () => {
    await rig.restart();
    neighbour = await rig.launch();
  });
  await rig.runner().stop();
  DAMAGE.empty(files.journal);
  await stopSessions(rig.home);
  await expect.poll(() => pids.map(processes.find)).toEqual([undefined, undefined]);
});
