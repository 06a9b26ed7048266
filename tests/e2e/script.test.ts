import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { Site } from '../faults/support/site.ts';
import { BIN, CliProcess, expectFailure } from '../support/cli.ts';
import { Machine } from '../support/machine.ts';
import { ScriptedRunner } from '../support/scripted-runner.ts';

const AUTH = { kind: 'auth', text: 'Invalid API key' };
const HOSTILE = 'Look\x1b]52;c;eA==\x07\x1b[2J\x9b1A here';
const CONTROL = /[^\P{Cc}\n]/u;

/** It also takes answers and changes, and keeps what it was asked. */
class SteeredRunner extends ScriptedRunner {
  asked = [];

  handlers() {
    const keep = (result) => async (params) => this.asked.push(params) && result;
    return {
      ...super.handlers(),
      'ask.answer': keep({ taken: true }),
      'dialog.answer': keep({}),
      'session.steer': keep({}),
    };
  }
}

let site: Site;
beforeAll(async () => {
  site = await Site.start();
});
afterAll(() => site?.close());

/** An org with a scripted agent, and a home that is signed in to it. */
async function setUp() {
  const { api, orgId } = await site.addOrg();
  const credential = await api.call('POST /v1/runners', { body: { name: 'far' } });
  const runner = new SteeredRunner({ ...credential, url: api.url });
  runner.hasTurns = true;
  await runner.connect();
  onTestFinished(() => runner.cut());
  const machine = new Machine(join(site.dir, orgId), api);
  await machine.pair(site.url, 'here');
  const [repo] = await api.list('GET /v1/repos');
  const { id } = await api.startSession(repo.id);
  function spawn(...args) {
    const process = new CliProcess(args, { env: machine.env });
    onTestFinished(async () => void (await process.stop()));
    return Object.assign(process, { says: (pattern) => expect.poll(() => process.stderr).toMatch(pattern) });
  }
  return {
    api,
    runner,
    machine,
    repo,
    id,
    short: id.slice(0, 8),
    spawn,
    cli: (...args) => machine.cli(args),
    output: async (...args) => (await machine.cli(args)).stdout,
    hears: (text) => expect.poll(() => runner.heard).toContain(text),
    status: (shown, sessionId = id) =>
      runner.link.peer.request('session.status', { sessionId, activity: 'idle', hold: null, ...shown }),
    openAsk: async () => (await api.list('GET /v1/asks', { query: { state: 'open' } }))[0].id,
  };
}

describe('--wait', () => {
  test('prints the reply of its own turn, though it was queued and another turn has ended since', async () => {
    const { runner, id, short, spawn, hears } = await setUp();
    runner.beginTurn(id, 'Earlier');
    await runner.report(id);
    const mine = spawn('send', '--wait', short, 'Mine');
    await mine.says(/waits for the current turn to end/);
    mine.child.kill('SIGSTOP');
    await runner.endTurn(id, { reply: 'Not yours.' });
    await hears('Mine');
    await runner.endTurn(id, { reply: HOSTILE });
    await runner.endTurn(id, { reply: 'Nor this.', error: AUTH });
    mine.child.kill('SIGCONT');
    expect(await mine.exited).toMatchObject({ code: 0, stdout: 'Look here\n' });
  });

  test('says that an approval waits, goes on through a restart, and gives the cause of a failure', async () => {
    const { runner, id, spawn, hears } = await setUp();
    const mine = spawn('send', '--wait', '--json', 'scripted', 'Mine');
    await hears('Mine');
    const ask = { id: randomUUID(), kind: 'permission', title: 'Run make', detail: {} };
    await runner.happen(id, 'ask.raised', ask);
    await mine.says(new RegExp(`waits for a person: "Run make".*inbox show ${ask.id.slice(0, 8)}`));
    await site.killServer();
    await mine.says(/not answering/).finally(() => site.startServer());
    await runner.connect();
    await runner.endTurn(id, { reply: 'Half.', error: AUTH });
    const { code, stdout, stderr } = await mine.exited;
    expect([code, JSON.parse(stdout)]).toMatchObject([1, { outcome: 'failed', error: AUTH, reply: 'Half.' }]);
    expect([stderr, runner.heard]).toEqual([expect.stringMatching(/failed \(auth\): Invalid API key\.\n$/), ['Mine']]);
  });

  test('fails for a message that is blocked, is interrupted, or outlives its session', async () => {
    const { runner, id, short, spawn, cli, output, hears } = await setUp();
    runner.fates.push('blocked');
    expectFailure(await cli('send', '--wait', id, 'Zero'), /did not enter session \w+\. blocked/);

    const first = spawn('send', '--wait', id, 'One');
    await hears('One');
    expect(await output('interrupt', 'scripted')).toBe(`The turn in ${short} was interrupted.\n`);
    expectFailure(await first.exited, /The turn was interrupted/);

    const second = spawn('send', '--wait', id, 'Two');
    await hears('Two');
    const third = spawn('send', '--wait', id, 'Three');
    await third.says(/Queued/);
    await runner.happen(id, 'session.ended', { reason: 'lost' });
    expectFailure(await second.exited, /failed: .*middle of the turn.*has ended \(lost\)/);
    expect(await third.exited).toMatchObject({ code: 1, stderr: expect.stringMatching(/ended before this was typed/) });
  });

  test('with no turn, succeeds only for a command, whose output it prints', async () => {
    const { api, runner, repo, id, spawn, hears } = await setUp();
    runner.hasTurns = false;
    const start = async () => (await api.startSession(repo.id)).id;
    const [other, third] = [await start(), await start()];
    runner.fates.push('vanishes');
    const unconfirmed = spawn('send', '--wait', third, 'Lost');
    await expect.poll(() => runner.fates).toEqual([]);
    const [command, prose] = [spawn('send', '--wait', id, '/context'), spawn('send', '--wait', other, '/tmp/a is bad')];
    await hears('/context');
    await runner.happen(id, 'command.output', { text: '12% used' });
    expect(await command.exited).toMatchObject({ code: 0, stdout: '12% used\n' });
    expectFailure(await prose.exited, /began no turn/);
    expectFailure(await unconfirmed.exited, /not confirmed/);
  });

  test('follows the prompt of `start`, with only the reply on standard output', async () => {
    const { runner, spawn, hears } = await setUp();
    const started = spawn('start', '--wait', 'Begin');
    await hears('Begin');
    await runner.endTurn([...runner.sessions.keys()].at(-1), { reply: 'Begun.' });
    expect(await started.exited).toEqual({ code: 0, stdout: 'Begun.\n', stderr: expect.stringMatching(/^Session /) });
  });
});

describe('logs', () => {
  test('follows each event once through a restart, as text and as JSON, until the session ends', async () => {
    const { api, runner, id, spawn } = await setUp();
    await runner.endTurn(id, { reply: HOSTILE });
    const [text, json] = [spawn('logs', '-f', 'scripted'), spawn('logs', '-f', '--json', id)];
    // Each is following once it has printed something that came after its start.
    await Promise.all([text.waitFor(/completed/), json.waitFor(/completed/)]);
    await runner.endTurn(id, { reply: 'Before.' });
    await Promise.all([text.waitFor(/Before/), json.waitFor(/Before/)]);
    await site.killServer();
    await text.says(/Reconnecting/).finally(() => site.startServer());
    await runner.connect();
    await runner.endTurn(id, { reply: 'After.', error: AUTH });
    await runner.happen(id, 'session.ended', { reason: 'exited' });

    expect([(await text.exited).code, (await json.exited).code]).toEqual([0, 0]);
    expect(text.stdout.match(/Before|After|The turn failed \(auth\).*|ended \(exited\)/g)).toEqual([
      'Before',
      'After',
      'The turn failed (auth): Invalid API key.',
      'ended (exited)',
    ]);
    expect(json.stdout.trim().split('\n').map(JSON.parse)).toEqual(await api.events(id));
    expect(text.stdout + json.stdout).not.toMatch(CONTROL);
  });

  test('ends quietly when its reader has had enough', async () => {
    const { runner, machine, id } = await setUp();
    for (const _ of [1, 2, 3]) await runner.endTurn(id, { reply: 'line\n'.repeat(20_000) });
    const script = `set -o pipefail; node "${BIN}" logs -f ${id} | head -1`;
    const piped = spawnSync('/bin/bash', ['-c', script], { env: machine.env, encoding: 'utf8', timeout: 30_000 });
    expect(piped).toMatchObject({ status: 0, stderr: '', stdout: expect.stringMatching(/^-- +Started.*\n$/) });
  });
});

test('a target is a repo, a name, a branch or an id, which leads on to the session that resumed it', async () => {
  const { api, runner, repo, id, short, cli, output, status } = await setUp();
  const shown = async (target) => JSON.parse(await output('session', 'show', target, '--json')).id;
  const rename = (session, name) => api.call('PATCH /v1/sessions/{id}', { id: session, body: { name } });
  const { id: other } = await api.startSession(repo.id);
  await Promise.all([rename(id, 'Login bug'), rename(other, 'scripted')]);
  for (const each of [id, other]) await status({ branch: 'fix/login' }, each);

  expect(await Promise.all(['login BUG', 'scripted'].map(shown))).toEqual([id, id]);
  const candidates = new RegExp(`${other.slice(0, 8)} \\(claude in scripted@far, "scripted"\\), ${short} .*Login bug`);
  expectFailure(await cli('send', 'fix/login', 'Hello'), candidates);
  expectFailure(await cli('send', 'nothing', 'Hello'), /No repo is named.*No session has that name or branch/);

  await runner.happen(id, 'session.ended', { reason: 'idle' });
  expect(await shown('fix/login')).toBe(other);
  const { id: next } = await api.call('POST /v1/sessions/{id}/resume', { id });
  expect(await cli('send', short, 'Hello')).toEqual({
    code: 0,
    stdout: `The message to ${next.slice(0, 8)} is delivered.\n`,
    stderr: `Session ${short} was resumed as ${next.slice(0, 8)}.\n`,
  });
  expect(runner.heard).toEqual(['Hello']);
  expect(await output('logs', '--exact', short)).toContain('ended (idle)');
  expect(JSON.parse(await output('session', 'archive', short, '--json'))).toMatchObject({ id, archived: true });
});

test('a failed turn shows in `ls`, `session show` and `inbox`, and is retried from there', async () => {
  const { api, runner, id, cli, output, openAsk, hears } = await setUp();
  const readings = { model: 'opus', mode: 'plan', context: { used: 50_000, size: 200_000 } };
  await runner.link.peer.request('events.append', { sessionId: id, events: [], cursors: {}, readings });
  await runner.endTurn(id, { error: { ...AUTH, text: HOSTILE } });
  const ask = await openAsk();
  const printed = await Promise.all(
    [['ls'], ['session', 'show', id], ['inbox'], ['inbox', 'show', ask]].map((args) => output(...args)),
  );
  expect(printed).toEqual([
    expect.stringMatching(/claude +failed \(auth\), unread +opus +plan +25% /),
    expect.stringMatching(/Last turn +failed \(auth\): Look.*Model +opus.*Context +25% \(50,000 of 200,000/s),
    expect.stringMatching(/error +scripted@far +The agent must sign in again: Look.*\nUnread: /s),
    expect.stringMatching(/sign the agent in again.*farhand attach.*inbox retry \w+\n/s),
  ]);
  expect(printed.join('')).not.toMatch(CONTROL);

  expectFailure(await cli('inbox', 'allow', ask), /does not answer this ask.*inbox retry/);
  await cli('inbox', 'retry', ask);
  await hears('Go on.');
  await runner.endTurn(id, { error: { kind: 'usage_limit', text: 'Limit', retryAt: '2999-01-02T03:04:00.000Z' } });
  expect(await output('inbox', 'retry', await openAsk(), '--at-reset')).toContain('continues at 2999-01-02 03:04 UTC');
  expect(await api.list('GET /v1/sessions/{id}/messages', { id })).toMatchObject([{ waitingFor: 'time' }]);
});

test('a person answers a list and a plan, and changes the model and the mode, but an agent may not', async () => {
  const { api, runner, machine, repo, id, cli, output, status, openAsk } = await setUp();
  const choices = { claude: { models: ['opus', 'haiku'], modes: ['default', 'plan', 'acceptEdits'] } };
  await site.sql`update repos set choices = ${JSON.stringify(choices)}::text::jsonb where id = ${repo.id}`;
  const { id: sibling } = await api.startSession(repo.id);
  const asAgent = (...args) => machine.cli(args, { env: { FARHAND_SESSION_ID: sibling } });

  const list = {
    id: 'trust',
    title: 'Trust it?',
    text: 'It can run code.',
    options: [{ label: 'No' }, { label: 'Yes' }],
  };
  await status({ activity: 'waiting', hold: 'dialog', dialog: { screen: '', list } });
  const dialog = await openAsk();
  expect(await output('inbox', 'show', dialog)).toContain('It can run code.\n  1. No\n  2. Yes\n');
  expectFailure(await cli('inbox', 'answer', dialog, '3'), /Choose from 1 \(No\), 2 \(Yes\)/);
  expectFailure(await asAgent('inbox', 'answer', dialog, 'yes'), /cannot allow anything/);
  await cli('inbox', 'answer', dialog, '2');

  const detail = { plan: '# Steps\n1. Test', editMode: 'acceptEdits' };
  const plan = { id: randomUUID(), kind: 'permission', title: 'Approve the plan', detail };
  await runner.happen(id, 'ask.raised', plan);
  expect(await output('inbox', 'show', plan.id)).toMatch(/ {2}# Steps\n {2}1\. Test\n.*--accept-edits/s);
  await cli('inbox', 'allow', plan.id, '--accept-edits');

  expectFailure(await asAgent('session', 'set', id, '--mode', 'default'), /cannot allow anything/);
  expectFailure(await cli('session', 'set', id, '--mode', 'yolo'), /does not allow the mode yolo/);
  expect(await output('session', 'set', id, '--model', 'Haiku', '--mode', 'plan')).toMatch(/haiku and the mode plan/);
  expect(runner.asked).toMatchObject([
    { dialogId: 'trust', option: 'Yes' },
    { answer: { decision: 'allow', mode: 'acceptEdits' } },
    { model: 'haiku', mode: 'plan' },
  ]);
});

test('no tool calls a session idle while its turn is open, or after it failed', async () => {
  const { api, runner, id } = await setUp();
  const firstLines = (...names) =>
    Promise.all(names.map(async (name) => (await api.tool(name, { repo: 'scripted' })).text.split('\n')[0]));
  async function allSay(pattern) {
    const lines = await firstLines('read_terminal', 'read_timeline', 'list_sessions');
    expect(lines).toEqual(lines.map(() => expect.stringMatching(pattern)));
    return lines.join();
  }
  await allSay(/it is idle/i);
  runner.beginTurn(id, 'Work');
  await runner.report(id, { busy: false });
  await allSay(/it is working/i);
  await runner.endTurn(id, { error: AUTH });
  expect(await allSay(/last turn failed \(auth\): "Invalid API key"/)).not.toMatch(/idle/);
  expect((await api.tool('read_timeline', {})).text).toMatch(/#\d+ the turn failed \(auth\)/);
  await runner.endTurn(id);
  await allSay(/last turn completed/);

  await runner.endTurn(id, { error: AUTH });
  runner.cut();
  await expect
    .poll(() => firstLines('read_timeline', 'list_sessions'))
    .toEqual(Array(2).fill(expect.stringMatching(/offline.*last turn failed/)));
});
