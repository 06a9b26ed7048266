import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type Rig, startRig } from '../test/rig.ts';
import { addRepo, runnerStatus, startRunner, stopSessions } from './index.ts';
import { processes } from './os/processes.ts';
import { sessionFiles, statePath } from './state/layout.ts';

let rig: Rig;
beforeAll(async () => {
  rig = await startRig({ FARHAND_SECRET: 'hush', FARHAND_CHAT_API_KEY: 'hush', DATABASE_URL: 'app', MINE: 'kept' });
});
afterEach(() => stopSessions(rig.home));
afterAll(() => rig.close());

const pidOf = (id) => rig.server.data(id, 'session.started')[0].pid;
const fileText = (name) => (existsSync(join(rig.cwd, name)) ? readFileSync(join(rig.cwd, name), 'utf8') : '');
const reap = async (sessionId) => (await rig.server.ask('session.reap', { sessionId, idleSeconds: 60 })).declined;

describe('launching', () => {
  it('starts one process however often a launch is repeated', async () => {
    const params = { sessionId: randomUUID(), repoPath: rig.cwd, engine: 'shell' };
    await Promise.all([1, 2, 3].map(() => rig.server.ask('session.launch', params)));
    expect(rig.server.events(params.sessionId)).toHaveLength(1);
    expect((await runnerStatus(rig.home)).sessions).toEqual([
      { id: params.sessionId, engine: 'shell', pid: pidOf(params.sessionId), cwd: rig.cwd },
    ]);
  });

  it('refuses a folder that the owner did not register, and an engine that is missing', async () => {
    const params = { sessionId: randomUUID(), repoPath: rig.root, engine: 'shell' };
    await expect(rig.server.ask('session.launch', params)).rejects.toMatchObject({ code: 'repo_not_found' });
    await expect(rig.launch({ engine: 'nonesuch' })).rejects.toMatchObject({ code: 'unsupported_engine' });
  });

  it('reports an engine that exits at once with its code and last output', async () => {
    const broken = join(rig.root, 'broken');
    writeFileSync(broken, '#!/bin/sh\necho no licence found\nexit 3\n', { mode: 0o700 });
    await rig.restart({ SHELL: broken });
    onTestFinished(() => rig.restart());
    const sessionId = randomUUID();
    const launch = rig.server.ask('session.launch', { sessionId, repoPath: rig.cwd, engine: 'shell' });
    await expect(launch).rejects.toThrow(/code 3: "no licence found"/);
    expect(rig.server.events(sessionId)).toMatchObject([{ data: { reason: 'launch_failed', exitCode: 3 } }]);
  });

  it("gives an engine the person's variables and none of Farhand's secrets", async () => {
    const id = await rig.launch();
    await rig.send(id, 'env > env.tmp; mv env.tmp env.txt');
    await expect.poll(() => fileText('env.txt')).toContain('MINE=kept');
    expect(fileText('env.txt')).toContain('DATABASE_URL=app');
    expect(fileText('env.txt')).not.toContain('hush');
  });
});

describe('messages', () => {
  it('shows the result to a read that follows a send at once', async () => {
    const id = await rig.launch();
    await rig.read(id);
    await rig.send(id, 'echo $((6 * 7))');
    expect(await rig.read(id)).toMatch(/^42$/m);
    await expect.poll(() => rig.server.screens.get(id)).toMatch(/^42$/m);
  });

  it('types a message once, across repeats and a new daemon, and replays the same events', async () => {
    const id = await rig.launch();
    const { messageId } = await rig.send(id, 'echo once >> once.txt');
    await rig.send(id, 'echo once >> once.txt', messageId);
    await expect.poll(() => rig.server.data(id, 'message.state')).toEqual([{ id: messageId, state: 'delivered' }]);
    const before = rig.server.events(id);

    rig.server.timelines.delete(id);
    await rig.restart();
    await rig.send(id, 'echo once >> once.txt', messageId);
    expect(await rig.server.ask('message.check', { sessionId: id, messageId })).toEqual({ taken: true });
    expect(await rig.server.ask('message.check', { sessionId: id, messageId: randomUUID() })).toEqual({ taken: false });
    await expect.poll(() => rig.server.events(id)).toEqual(before);
    await rig.send(id, 'echo $$ >> once.txt');
    await expect.poll(() => fileText('once.txt')).toBe(`once\n${pidOf(id)}\n`);
  });

  it("waits over a person's half-typed line", async () => {
    const id = await rig.launch();
    const viewer = rig.server.watch(id);
    viewer.type('echo mine');
    await expect.poll(() => rig.server.statuses.get(id)?.hold).toBe('draft');
    expect((await rig.send(id, 'echo theirs')).hold).toBe('draft');
    viewer.type('\r');
    await expect.poll(() => rig.server.statuses.get(id)?.hold).toBe(null);
    expect(await rig.read(id)).not.toContain('theirs');
  });

  it('delivers 100 KB of many lines whole, and lets no control character act as a key', async () => {
    const id = await rig.launch();
    const body = Array.from({ length: 1000 }, (_, line) => `${line}\t${'x'.repeat(95)}`).join('\n');
    await rig.send(id, `cat > big.txt <<'END'\r\n${body}\n\x03\x1b[201~\nEND\n`);
    await expect.poll(() => fileText('big.txt')).toBe(`${body}\n\uFFFD\uFFFD[201~\n`);
  });

  it('returns a line that the terminal would cut short', async () => {
    const id = await rig.launch();
    await rig.send(id, 'cat');
    await expect.poll(() => rig.server.statuses.get(id)?.activity).toBe('working');
    await rig.send(id, 'x'.repeat(5000));
    await expect.poll(() => rig.server.data(id, 'message.state')[1]).toMatchObject({ state: 'returned' });
    expect(rig.server.events(id, 'user.message')).toHaveLength(1);
  });
});

describe('ending', () => {
  it('kills a child that ignores signals and has left its group and its parent', async () => {
    const id = await rig.launch();
    await rig.send(
      id,
      `(perl -MPOSIX -e 'fork and exit; setsid; exec @ARGV' sh -c 'trap "" HUP TERM; echo $$ > stubborn.pid; exec sleep 100' &)`,
    );
    await expect.poll(() => fileText('stubborn.pid')).toMatch(/\n/);
    await rig.server.ask('session.stop', { sessionId: id });
    expect(rig.server.events(id).at(-1)).toMatchObject({ type: 'session.ended', data: { reason: 'stopped' } });
    expect([pidOf(id), Number(fileText('stubborn.pid'))].map(processes.find)).toEqual([undefined, undefined]);
  });

  it('ends a session whose host was killed as lost', async () => {
    const id = await rig.launch();
    process.kill(processes.find(pidOf(id)).parent, 'SIGKILL');
    await expect.poll(() => rig.server.data(id, 'session.ended')).toMatchObject([{ reason: 'lost' }]);
    expect(await rig.server.ask('session.probe', { sessionId: id })).toEqual({ alive: false });
    await expect(rig.read(id)).rejects.toMatchObject({ code: 'session_ended' });
  });

  it('declines a reap during a silent job, and reaps once it is over', async () => {
    const id = await rig.launch();
    await rig.send(id, 'sleep 100 &');
    await expect.poll(() => rig.read(id)).toContain('[1]');
    expect(await reap(id)).toMatch(/running a job/);
    await rig.send(id, 'kill %1');
    await expect.poll(() => reap(id)).toBe(null);
    expect(rig.server.data(id, 'session.ended')).toMatchObject([{ reason: 'idle', idleSeconds: 60 }]);
  });

  it('stops sessions with no daemon, reports that later, and forgets them a week on', async () => {
    const id = await rig.launch();
    const { running } = await rig.runner().stop();
    expect((await runnerStatus(rig.home)).daemonRunning).toBe(false);
    expect(await stopSessions(rig.home)).toBe(running);
    await rig.restart();
    const files = sessionFiles(rig.home, id);
    await expect.poll(() => existsSync(files.synced)).toBe(true);
    expect(rig.server.data(id, 'session.ended')).toMatchObject([{ reason: 'stopped' }]);
    utimesSync(files.synced, 0, 0);
    await rig.restart();
    expect(existsSync(files.folder)).toBe(false);
  });
});

it('builds the hook program without the engines or zod, so that it starts quickly', () => {
  expect(readFileSync(join(rig.options.runtimeDir, 'hook.cjs'), 'utf8')).not.toMatch(/ZodError|installHint/);
});

describe('the daemon', () => {
  it('is one to a home, and takes over a stale lock', async () => {
    await expect(startRunner(rig.options)).rejects.toThrow(/already running/);
    await rig.runner().stop();
    writeFileSync(statePath(rig.home, 'daemon.json'), JSON.stringify({ pid: process.pid, start: 'earlier' }));
    await rig.restart();
    expect((await runnerStatus(rig.home)).daemonRunning).toBe(true);
  });

  it('offers a repo that is added while it runs', async () => {
    mkdirSync(join(rig.root, 'second'));
    addRepo(rig.home, { path: join(rig.root, 'second') }, rig.options.env);
    await expect.poll(() => rig.server.inventory.repos.map(({ name }) => name)).toEqual(['repo', 'second']);
  });

  it('redials through refusals, and stops only when revoked', async () => {
    const { greetings } = rig.server;
    rig.server.refusals = 3;
    rig.server.socket.close(1002);
    await expect.poll(() => rig.server.greetings).toBe(greetings + 1);
    rig.server.revoked = true;
    onTestFinished(() => {
      rig.server.revoked = false;
      return rig.restart();
    });
    rig.server.socket.terminate();
    expect((await rig.runner().failed).code).toBe('runner_revoked');
  });
});
