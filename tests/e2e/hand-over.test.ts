import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, GO_ON_PROMPT, MAX_BRIEF_BYTES } from '@farhand/protocol';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { addEngine } from '../../apps/runner/src/index.ts';
import { drive } from '../engines/support/driver.ts';
import { inboxOf } from '../engines/support/inbox.ts';
import { expectFailure, QUICK_SWEEP } from '../support/cli.ts';
import { startStack } from '../support/stack.ts';
import { TwoAgents } from '../support/two-agents.ts';
import { until } from '../support/wait.ts';

const SECRET = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
const LIMIT = { kind: 'usage_limit', text: 'You have hit your limit', retryAt: '2099-01-01T00:00:00.000Z' };

let stack;
let api;
let runner: TwoAgents;
let repo;

beforeAll(async () => {
  stack = await startStack({ serverEnv: QUICK_SWEEP });
  api = stack.api;
  addEngine(stack.machine.home, { name: 'parrot', agent: true, command: ['/bin/cat'] });
  runner = new TwoAgents({ ...(await api.call('POST /v1/runners', { body: { name: 'scripted' } })), url: api.url });
  await runner.connect();
  repo = (await api.list('GET /v1/repos')).find(({ name }) => name === 'scripted');
  await until('the engine', async () => JSON.stringify(await api.list('GET /v1/runners')).includes('parrot'));
});
afterEach(async () => {
  Object.assign(runner, { heard: [], fates: [], launches: [], deliveries: [], launchObstacles: [], stopObstacles: [] });
  await api.stopSessions();
});
afterAll(async () => {
  runner?.cut();
  await stack?.close();
});

const briefOf = async ({ id }, as = api) => (await as.call('GET /v1/sessions/{id}/brief', { id })).text;
const tryToHand = ({ id }, body = {}, as = api) => as.post(`/v1/sessions/${id}/fork`, { engine: 'codex', ...body });
const hand = async ({ id }, body = {}) =>
  drive(api, (await api.call('POST /v1/sessions/{id}/fork', { id, body: { engine: 'codex', ...body } })).id);
const refusal = (status, words) => ({ status, body: { error: { message: expect.stringMatching(words) } } });
const fail = (code, words) => () => Promise.reject(new Failure(code, words));

async function turn({ id }, prompt, ending = {}) {
  runner.beginTurn(id, prompt);
  await runner.endTurn(id, ending);
}

async function startAgent(ending = { reply: 'Half done.' }) {
  const agent = drive(api, (await api.startSession(repo.id)).id);
  await turn(agent, 'Fix the cart', ending);
  return agent;
}

describe('the old agent', () => {
  test('is stopped, and the new one takes its place, name and shares', async () => {
    const old = await startAgent({ error: LIMIT });
    const mate = await stack.addMember(`mate${randomUUID().slice(0, 8)}`);
    await api.put(`/v1/sessions/${old.id}/shares/${mate.userId}`, { access: 'drive' });
    await old.change({ name: 'Cart' });
    const [card] = await inboxOf(api, old.id).raised('error');
    expect((await stack.cli(['inbox', 'show', card.id])).stdout).toContain(`session hand-over ${old.id.slice(0, 8)}`);
    expect(await tryToHand(old, {}, mate.api)).toMatchObject({ status: 403 });
    const brief = await briefOf(old);

    const next = await hand(old, { model: 'SMALL', mode: 'plan' });
    expect(await next.session()).toMatchObject({
      engine: 'codex',
      continuity: 'briefed',
      primary: true,
      title: 'Cart',
    });
    expect(await old.session()).toMatchObject({ endReason: 'stopped', successorId: next.id, handedOver: true });
    expect(runner.launches.at(-1)).toMatchObject({ brief, follows: old.id, model: 'small', mode: 'plan' });
    await expect.poll(() => runner.heard).toEqual([GO_ON_PROMPT]);
    await inboxOf(api, old.id).becomes(card, { state: 'cancelled', note: expect.stringContaining('handed over') });
    expect(await old.dataOf('notice')).toMatchObject([{ code: 'handed_over', sessionId: next.id }]);
    expect(await next.dataOf('notice')).toMatchObject([{ code: 'handed_over_from', sessionId: old.id, brief }]);
    expect((await mate.api.get(`/v1/sessions/${next.id}`)).body.access).toBe('drive');
    expect(await tryToHand(old)).toMatchObject(refusal(409, `handed over to ${next.id.slice(0, 8)}`));
  });

  test('is cut short in a turn only if that is asked for, with its run and its queue', async () => {
    const old = await startAgent();
    const { runId } = await api.tool('start_work', { session: old.id, objective: 'Make it pass' });
    await old.reaches({ activity: 'working' });
    const queued = await old.send('Then the docs');
    expect(await tryToHand(old)).toMatchObject(refusal(409, 'middle of a turn'));
    expect(runner.launches).toHaveLength(1);

    await hand(old, { interrupt: true });
    expect(await queued()).toMatchObject({ state: 'returned', reason: expect.stringContaining('handed over') });
    expect(await api.call('GET /v1/runs/{id}', { id: runId })).toMatchObject({ state: 'stopped' });
    expect(runner.launches[1].brief).toMatch(/> Make it pass.*had not ended.*never got\n\n> Then the docs/s);
  });

  test('goes on as it was if the new one fails to launch, and does not continue at the reset once one has', async () => {
    const old = await startAgent({ error: LIMIT });
    const inbox = inboxOf(api, old.id);
    await inbox.answer((await inbox.raised('error'))[0], { retry: 'at_reset' });
    runner.launchObstacles.push(fail('launch_failed', 'Codex exited at once.'));
    const id = randomUUID();
    for (const _ of [1, 2]) expect((await tryToHand(old, { id })).body.error.message).toBe('Codex exited at once.');
    const untouched = { state: 'live', primary: true, successorId: null, handedOver: false };
    expect(await old.session()).toMatchObject({ ...untouched, continuesAt: LIMIT.retryAt });
    expect(await old.dataOf('notice')).toEqual([]);
    const failed = (await api.list('GET /v1/sessions')).find(({ endReason }) => endReason === 'launch_failed');
    expect(await drive(api, failed.id).dataOf('notice')).toMatchObject([
      { code: 'hand_over_failed', sessionId: old.id },
    ]);

    await hand(old);
    expect((await old.dataOf('message.state')).at(-1)).toMatchObject({ state: 'cancelled' });
  });

  test('is told of a message that was sent to a new one which then failed to launch', async () => {
    const old = await startAgent();
    let next;
    runner.launchObstacles.push(async () => {
      next = drive(api, (await old.session()).successorId);
      await next.send('Never touch prod');
      throw new Failure('launch_failed', 'Codex exited at once.');
    });
    await tryToHand(old);
    expect(await old.dataOf('notice')).toMatchObject([{ code: 'messages_returned', sessionId: next.id }]);
  });

  test('has stopped before the new one is told anything, even if the first try to stop it fails', async () => {
    const old = await startAgent();
    let toldBeforeStop;
    runner.stopObstacles.push(fail('unavailable', 'Its host did not answer.'), fail('unavailable', 'Nor now.'));
    runner.stopObstacles.push(fail('unavailable', 'Nor now.'), () => {
      toldBeforeStop = [...runner.deliveries];
    });
    expect((await tryToHand(old, { prompt: 'Carry on' })).body.error.message).toContain('once the agent before it');
    await expect.poll(() => runner.heard).toEqual(['Carry on']);
    expect(toldBeforeStop).toEqual([]);
    expect(await old.session()).toMatchObject({ state: 'ended' });
  });
});

describe('a request', () => {
  test('that is repeated starts one agent, and of two that race one wins', async () => {
    const old = await startAgent();
    const id = randomUUID();
    const [first, second] = await Promise.all([hand(old, { id }), hand(old, { id })]);
    expect([second.id, (await hand(old, { id })).id]).toEqual([first.id, first.id]);
    expect(await tryToHand(old, { id, engine: 'claude' })).toMatchObject(refusal(409, 'Make a new one'));
    await expect.poll(() => runner.heard).toEqual([GO_ON_PROMPT]);

    await runner.endTurn(first.id);
    const raced = await Promise.all([tryToHand(first), tryToHand(first, { engine: 'claude' })]);
    expect(raced.map(({ status }) => status).sort()).toEqual([201, 409]);
    expect(runner.launches).toHaveLength(3);
  });

  test('that is wrong names the cause and changes nothing, and one with no body forks', async () => {
    const old = await startAgent();
    for (const [body, words] of [
      [{ engine: undefined, brief: 'Hello' }, 'Give `engine`'],
      [{ engine: 'gemini' }, 'Use one of: claude, codex'],
      [{ brief: ' \r\n' }, 'brief is empty'],
      [{ brief: 'x'.repeat(MAX_BRIEF_BYTES + 1) }, '64 KiB'],
      [{ mode: 'yolo' }, 'does not allow the mode'],
    ])
      expect((await tryToHand(old, body)).body.error.message).toContain(words);
    const fork = await api.call('POST /v1/sessions/{id}/fork', { id: old.id });
    expect(runner.launches.slice(1)).toMatchObject([{ sessionId: fork.id, engine: 'claude', fork: true }]);
    expect(await old.session()).toMatchObject({ state: 'live', successorId: null });
  });
});

describe('the brief', () => {
  test('spans the sessions of the work that its reader may see, back to a clear, and is masked', async () => {
    const first = await startAgent();
    await runner.happen(first.id, 'conversation.changed', { from: first.id, to: 'next', cause: 'clear' });
    await turn(first, `Add a coupon with ${SECRET}`);
    const items = [{ id: '1', text: 'Write tests', status: 'pending' }];
    runner.record(first.id, 'todos.changed', { callId: 'call', whole: true, items });
    await runner.happen(first.id, 'session.ended', { reason: 'lost' });
    const second = await hand(first, { prompt: 'Step 0' });
    await second.reaches({ primary: true, activity: 'working' });
    await runner.endTurn(second.id);
    for (let step = 1; step < 7; step++) await turn(second, `Step ${step}`, { reply: `Did ${step}` });
    runner.record(second.id, 'assistant.message', { text: 'A subagent speaks', agentId: 'sub' });
    await turn(second, '/model', { error: LIMIT });

    const brief = await briefOf(second);
    expect(brief).toMatch(
      /> Add a coupon with .*left out.*> Step 1.*> Step 6.*> Did 4.*> Did 6.*your limit.*\[ \] Write tests/s,
    );
    for (const absent of [SECRET, 'Fix the cart', 'Step 0', 'subagent', '/model']) expect(brief).not.toContain(absent);
  });

  test('is shown before a share, and quotes no more than those who share its session could read', async () => {
    const first = await startAgent({ reply: 'The salaries are private.' });
    const second = await hand(first, { brief: 'The cart is half done.' });
    await second.reaches({ activity: 'working' });
    await runner.endTurn(second.id);
    const shown = async ({ id }) => (await api.call('GET /v1/sessions/{id}/shares', { id })).brief;
    expect([await shown(first), await shown(second)]).toEqual([null, 'The cart is half done.']);
    expect(await briefOf(second)).toContain('salaries');

    const mate = await stack.addMember(`mate${randomUUID().slice(0, 8)}`);
    const share = ({ id }) => api.put(`/v1/sessions/${id}/shares/${mate.userId}`, { access: 'view' });
    await share(second);
    expect(await briefOf(second, mate.api)).not.toContain('salaries');
    const third = await hand(second);
    const seen = JSON.stringify([await mate.api.events(third.id), runner.launches.at(-1).brief]);
    expect(seen).toContain('> The cart is half done.');
    expect(seen).not.toContain('salaries');
    await share(first);
    expect(await briefOf(third)).toContain('salaries');
  });

  test("keeps the person's own lines and plan mode through later hand-overs, without the stock prompt", async () => {
    const first = drive(api, (await api.startSession(repo.id, { mode: 'plan' })).id);
    await turn(first, 'Fix the cart');
    runner.beginTurn(first.id, 'And the tax');
    await runner.happen(first.id, 'assistant.thinking', { text: 'Hm' });
    const basis = await api.call('GET /v1/sessions/{id}/brief', { id: first.id });
    await runner.endTurn(first.id, { reply: 'Planned.' });
    let last = await hand(first, { basis, brief: `Keep cents. ${basis.text}\nUse pnpm.` });
    for (const mode of [undefined, 'default']) {
      await last.reaches({ activity: 'working' });
      await runner.endTurn(last.id);
      last = await hand(last, { mode });
    }
    expect(runner.launches.map(({ mode }) => mode)).toEqual(['plan', 'plan', 'plan', 'default']);
    const { brief } = runner.launches.at(-1);
    expect(brief).toMatch(/in plan mode.*earlier briefs\n\n> Keep cents.\n>\n> Use pnpm.\n\n##/s);
    expect(brief).not.toContain(GO_ON_PROMPT);
  });

  test('has denials, answers and unfinished replies, and is refused once the person has said more', async () => {
    const old = await startAgent();
    runner.beginTurn(old.id, 'Tidy up');
    const [whole, partial] = [randomUUID(), randomUUID()];
    runner.record(old.id, 'assistant.delta', { replyId: whole, text: 'Look' });
    runner.record(old.id, 'assistant.message', { replyId: whole, text: 'Looked.' });
    const run = (command) => ({ tool: { name: 'Bash', input: { command } } });
    const questions = ['Which store?', 'Which port?'].map((question) => ({ question, options: [] }));
    for (const [kind, detail, answer] of [
      ['permission', run('rm -rf cart.ts'), { decision: 'deny', reason: `Do not delete it ${SECRET}` }],
      ['permission', run('make lint'), { decision: 'allow' }],
      ['question', { questions }, { answers: ['Redis', '6380'] }],
    ]) {
      const id = randomUUID();
      runner.record(old.id, 'ask.raised', { id, kind, title: 'An ask', detail });
      await runner.happen(old.id, 'ask.settled', { id, state: 'answered', answer, answeredBy: null, note: null });
    }
    for (const text of ['I will ', 'move it'])
      await runner.happen(old.id, 'assistant.delta', { replyId: partial, text });
    const basis = await api.call('GET /v1/sessions/{id}/brief', { id: old.id });
    expect(basis.text).toMatch(/denied:\n> Bash rm -rf cart.ts.*> Do not delete it.*store.*Redis.*port.*6380/s);
    expect(basis.text).toContain('> Half done.\n\n> Looked.\n\n> I will move it\n\n(That reply was not finished.)');
    expect(basis.text).not.toMatch(/make lint|a1B2/);

    await old.send('Never touch prod');
    expect(await tryToHand(old, { basis, brief: basis.text, interrupt: true })).toMatchObject(refusal(409, 'moved on'));
  });

  test('is carried on if its session is reaped before it was heard', async () => {
    const old = await startAgent();
    runner.fates.push('silent');
    const next = await hand(old, { brief: `Mine\r\n${SECRET}` });
    await expect.poll(() => runner.deliveries).toHaveLength(1);
    const { brief } = runner.launches[1];
    expect(brief).toMatch(/^Mine\n(?!.*a1B2)/);
    await runner.happen(next.id, 'session.ended', { reason: 'idle' });
    const { id } = await api.call('POST /v1/sessions/{id}/resume', { id: next.id });
    await runner.happen(id, 'session.ended', { reason: 'idle' });
    await api.tool('read_terminal', { repo: 'scripted' });
    const again = { engine: 'codex', brief, conversationId: undefined };
    expect(runner.launches.slice(2).map((launch) => ({ conversationId: undefined, ...launch }))).toMatchObject([
      again,
      again,
    ]);
  });

  test('goes again after a first turn that failed with no answer, and never once there is one', async () => {
    const next = await hand(await startAgent());
    for (const reply of [undefined, 'Begun']) {
      await next.reaches({ activity: 'working' });
      await runner.endTurn(next.id, { reply, error: LIMIT });
      await next.deliver('Again');
    }
    expect(runner.deliveries.map(({ briefAgain }) => briefAgain)).toEqual([undefined, true, undefined]);
  });
});

describe('on a real machine', () => {
  test('a shell in a worktree keeps running, and the CLI prints, edits and keeps its brief', async () => {
    const shell = drive(api, (await api.startSession(stack.repo.id, { worktree: 'fix/cart' })).id);
    await shell.deliver('echo total > cart.txt; echo made $((40 + 2))');
    await expect.poll(shell.screen).toContain('made 42');
    expect((await stack.cli(['session', 'brief', shell.id])).stdout).toMatch(
      /> made 42.*Branch: fix\/cart.*added: cart.txt \(\+1 -0, not committed\)/s,
    );

    const handOver = (args, options?) => stack.cli(['session', 'hand-over', shell.id, ...args], options);
    const editor = join(stack.dir, 'editor.sh');
    writeFileSync(editor, 'grep -q "made 42" "$1" && echo "/Edited by hand" > "$1"');
    expectFailure(await handOver(['--engine', 'parrot', '--edit'], { env: { EDITOR: 'false' } }), /editor \(false\)/);
    const refused = await handOver(['--engine', 'shell', '--edit'], {
      env: { EDITOR: `sh ${editor}`, TMPDIR: stack.dir },
    });
    const [, kept] = refused.stderr.match(/--brief (\S+)/);
    expect(readFileSync(kept, 'utf8')).toBe('/Edited by hand\n');

    const { stdout } = await handOver(['--engine', 'Parrot', '--brief', kept, 'Finish', 'it']);
    expect(stdout).toMatch(/with a brief.*keeps running/s);
    const next = drive(api, stdout.match(/sessions\/(\S+)/)[1]);
    await expect.poll(next.screen).toMatch(/Message: \/Edited by hand.*Finish it/s);
    const { cwd, workspaceId, ...old } = await shell.session();
    expect(old).toMatchObject({ state: 'live', successorId: null });
    expect(await next.session()).toMatchObject({ cwd, workspaceId, continuity: 'briefed', primary: false });
    expect((await stack.cli(['logs', next.id])).stdout).toContain('/Edited by hand');
  });

  test('a shell that was the primary gives that up, and an agent whose engine was removed is stopped', async () => {
    const shell = drive(api, (await api.startSession(stack.repo.id)).id);
    addEngine(stack.machine.home, { name: 'gone', agent: true, command: ['/bin/cat'] });
    const isOffered = async () => JSON.stringify(await api.list('GET /v1/runners')).includes('"gone"');
    await expect.poll(isOffered).toBe(true);
    const gone = await hand(shell, { engine: 'gone' });
    expect([await shell.session(), await gone.session()]).toMatchObject([{ primary: false }, { primary: true }]);

    await stack.cli(['engine', 'remove', 'gone']);
    await expect.poll(isOffered).toBe(false);
    const next = await hand(gone, { engine: 'parrot' });
    expect([await gone.session(), await next.session()]).toMatchObject([{ state: 'ended' }, { primary: true }]);
  });
});
