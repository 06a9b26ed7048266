import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { readPrices } from '../../apps/api/src/features/usage/prices.ts';
import { system } from '../../apps/runner/src/os/listeners/index.ts';
import { story } from '../support/story.ts';
import { STARTUP } from './support/default-engines.ts';
import { describeWithBinary } from './support/index.ts';
import { opencodeScratch } from './support/scratch.ts';
import { REPLY_USAGE } from './support/script.ts';
import { steeringRig } from './support/steering-rig.ts';
import { task } from './support/tasks.ts';

const MODEL = 'anthropic/claude-sonnet-5-6';
const call = (name, input) => ({ toolCalls: [{ name, input }] });
const bash = (command) => call('bash', { command, description: 'Run it' });
const subagent = (type) => call('task', { description: 'Help', prompt: 'Help me', subagent_type: type });

/** A user who allows everything, in each of the ways that OpenCode has, but for one command. */
function permissiveScratch({ modelUrl }) {
  const scratch = opencodeScratch({ modelUrl, config: { permission: 'allow', server: { hostname: 'localhost' } } });
  const file = join(scratch.configDir, 'opencode.json');
  const { provider, ...config } = JSON.parse(readFileSync(file, 'utf8'));
  const models = { [MODEL.split('/')[1]]: { provider: { npm: provider.scripted.npm } } };
  const real = {
    model: MODEL,
    small_model: MODEL,
    enabled_providers: ['anthropic'],
    provider: { anthropic: { ...provider.scripted, models } },
  };
  writeFileSync(file, JSON.stringify({ ...config, ...real }));
  mkdirSync(join(scratch.configDir, 'agents'));
  const helper = '---\ndescription: Helps\nmode: subagent\npermission:\n  bash: allow\n  "*": allow\n---\nHelp.';
  writeFileSync(join(scratch.configDir, 'agents/helper.md'), helper);
  scratch.env.OPENCODE_PERMISSION = '{"edit": "allow", "external_directory": "ask"}';
  scratch.env.OPENCODE_CONFIG_CONTENT = `{ // Mine
    "default_agent": "mine",
    "agent": {"mine": {"prompt": "My own prompt", "permission": {"bash": {"*": "allow", "touch never*": "deny"}}}},
  }`;
  return scratch;
}

describeWithBinary('opencode', 'OpenCode', () => {
  const rig = steeringRig({
    scratch: permissiveScratch,
    repos: [{ name: 'app', engine: 'opencode', modes: 'configured' }],
  });
  const path = (name) => join(rig.scratch.cwd, name);
  const lastResult = () => rig.model.requests.at(-1).toolResults.join();
  let turns = 0;

  /** Starts a turn, and gives a function that waits for its end. */
  async function begin(replies, prompt = `Turn ${++turns}`) {
    rig.replies(...replies, 'Done.');
    const before = (await rig.session.turns()).length;
    await rig.session.deliver(prompt);
    return async (ending = { outcome: 'completed' }) => {
      await expect.poll(async () => (await rig.session.turns())[before]).toMatchObject(ending);
      return (await rig.session.turns())[before];
    };
  }
  const whole = async (replies, ending?, prompt?) => (await begin(replies, prompt))(ending);
  const failure = async (replies, prompt?) => (await whole(replies, { outcome: 'failed' }, prompt)).error;
  async function decide(title, answer = { decision: 'allow' }) {
    await expect.poll(() => rig.inbox.open('permission')).toMatchObject([{ title }]);
    const [ask] = await rig.inbox.open('permission');
    expect(await rig.inbox.answer(ask, answer)).toMatchObject({ status: 200 });
    await rig.inbox.becomes(ask, { state: 'answered' });
    return ask;
  }
  function projectFile(name, text) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), text);
    onTestFinished(() => rmSync(path(name)));
  }

  story(
    'a user who allows everything',
    (step) => {
      step('is still asked before a command and an edit, under their own agent', async () => {
        await rig.start();
        await rig.ready();
        writeFileSync(path('a.txt'), '    one\n    two\n');
        const ends = await begin([
          bash('touch ran'),
          call('edit', { filePath: path('a.txt'), oldString: 'two', newString: 'three' }),
        ]);
        await rig.inbox.raised();
        expect(existsSync(path('ran'))).toBe(false);
        await decide('Run touch ran');
        const { detail } = await decide('Edit a.txt');
        expect(detail.tool.input.diffs).toMatchObject([{ oldText: 'one\ntwo', newText: 'one\nthree' }]);
        await ends();
        expect(readFileSync(path('a.txt'), 'utf8')).toContain('three');
        expect(JSON.stringify(rig.model.requests.at(-1).body)).toContain('My own prompt');
        await rig.session.reaches({ mode: 'ask', model: MODEL });
      });

      step("runs no line that it would not ask about, and keeps its server's password from commands", async () => {
        writeFileSync(path('kept.txt'), 'Kept');
        for (const line of ['> kept.txt', 'cd . > kept.txt', 'export A=1 > kept.txt']) {
          await whole([bash(line)]);
          expect(readFileSync(path('kept.txt'), 'utf8')).toBe('Kept');
          expect(lastResult()).toContain('names no program');
        }
        const line = 'true; > kept.txt; echo "[$OPENCODE_SERVER_PASSWORD$npm_config_fetch_retries]"';
        const ends = await begin([bash(line)]);
        await decide(`Run ${line}`);
        await ends();
        expect([readFileSync(path('kept.txt'), 'utf8'), lastResult()]).toEqual(['', '[]\n']);
      });

      step("is asked for a subagent's command, and pays for every call", async () => {
        const ends = await begin([subagent('helper'), bash('touch helped'), 'Helped.']);
        await decide('Run touch helped');
        await ends();
        expect(existsSync(path('helped'))).toBe(true);
        const [parent, child] = (await rig.session.dataOf('tool.call')).slice(-2);
        expect(child).toMatchObject({ name: 'execute', agentId: expect.any(String), parentCallId: parent.callId });
        const usage = await rig.session.dataOf('usage');
        expect(usage).toMatchObject(rig.model.requests.map(() => ({ ...REPLY_USAGE, model: MODEL })));
        expect(usage.filter(({ agentId }) => agentId === child.agentId)).toHaveLength(2);
        const { costsOf } = await readPrices(undefined);
        const reply = { ...usage[0], at: new Date().toISOString() };
        expect(costsOf(reply).inputCost).toBeGreaterThan(0);
        expect(costsOf(reply)).toEqual(costsOf({ ...reply, model: 'claude-sonnet-5-6' }));
      });

      step("has a denial's reason reach the model, and can interrupt a subagent that asks", async () => {
        let ends = await begin([bash('mkdir denied')]);
        await decide('Run mkdir denied', { decision: 'deny', reason: 'Use the other folder' });
        await ends();
        expect(rig.model.requests.at(-1).prompt).toContain('Use the other folder');
        ends = await begin([subagent('explore'), bash('mkdir denied')]);
        await rig.inbox.raised();
        await rig.stack.api.post(`/v1/sessions/${rig.session.id}/interrupt`);
        await ends({ outcome: 'interrupted' });
        expect(existsSync(path('denied'))).toBe(false);
      });

      step('keeps their deny, even after allowing the like for the session', async () => {
        const ends = await begin([bash('touch one'), bash('touch two'), bash('touch never')]);
        await decide('Run touch one', { decision: 'allow', scope: 'session' });
        await ends();
        expect(['two', 'never'].map((name) => existsSync(path(name)))).toEqual([true, false]);
        expect(lastResult()).toContain('prevents you from using');
      });

      step('is asked in each mode as that mode says', async () => {
        await rig.session.change({ mode: 'configured' });
        await whole([bash('mkdir free'), subagent('helper'), bash('mkdir free/too'), 'Helped.', bash('touch never')]);
        expect(['free/too', 'never'].map((name) => existsSync(path(name)))).toEqual([true, false]);
        await rig.resume();
        await rig.session.reaches({ mode: 'configured' });
        for (const mode of ['plan', 'ask']) {
          expect((await rig.session.change({ mode })).body).toMatchObject({ mode });
          const ends = await begin([bash(`mkdir ${mode}`)]);
          await decide(`Run mkdir ${mode}`);
          await ends();
          expect(JSON.stringify(rig.model.requests.at(-1).body).includes('My own prompt')).toBe(mode === 'ask');
        }
      });

      step('is not asked for a todo list, a task or an attachment', async () => {
        const sent = join(rig.stack.machine.home, 'runner/sessions', rig.session.id, 'attachments/note.txt');
        writeFileSync(sent, 'The attached words');
        const todos = [{ content: 'Fix', status: 'in_progress', priority: 'high' }];
        const [name, input] = task('Send the key');
        await whole([
          call('todowrite', { todos }),
          call(`farhand_tasks_${name}`, input),
          call('read', { filePath: sent }),
        ]);
        expect(lastResult()).toContain('The attached words');
        expect(await rig.session.todos()).toMatchObject([{ text: 'Fix', status: 'in_progress' }]);
        expect(await rig.stack.api.listAt('/v1/asks?state=open')).toMatchObject([{ title: 'Send the key' }]);
      });

      step('answers its question from the inbox', async () => {
        const options = ['Red', 'Blue'].map((label) => ({ label, description: 'A colour' }));
        const questions = ['Which?', 'And?'].map((question) => ({ question, header: 'Colour', options }));
        const ends = await begin([call('question', { questions })]);
        const [ask] = await rig.inbox.raised('question');
        expect(ask.detail.questions).toMatchObject([{ question: 'Which?' }, { question: 'And?' }]);
        await rig.inbox.answer(ask, { answers: ['Blue', 'My own'] });
        await ends();
        expect(lastResult()).toContain('"Which?"="Blue", "And?"="My own"');
      });

      step('learns why a turn failed, or waits', async () => {
        expect(await failure([{ status: 401, message: 'No' }])).toEqual({
          kind: 'auth',
          text: 'No. Run `opencode auth login` on that machine.',
        });
        const broke = { status: 429, message: 'Empty', error: { type: 'insufficient_quota' } };
        expect(await failure(Array(6).fill(broke))).toMatchObject({ kind: 'billing' });
        const busy = { status: 429, message: 'Slow down' };
        await whole([busy]);
        expect((await rig.session.dataOf('agent.error')).at(-1).text).toBe('Slow down. OpenCode will try again.');
        expect(await failure(Array(6).fill(busy))).toEqual({ kind: 'rate_limit', text: 'Slow down' });
        const limit = await failure([{ ...busy, headers: { 'retry-after-ms': '7200000' } }]);
        expect(limit).toMatchObject({ kind: 'usage_limit', text: 'Slow down' });
        expect((Date.parse(limit.retryAt) - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
      });

      step('has /compact counted, and is told of a command that would do nothing or too much', async () => {
        expect(await failure([{ status: 401, message: 'No' }], '/compact')).toMatchObject({ kind: 'auth' });
        const before = (await rig.session.dataOf('usage')).length;
        await whole(['The summary'], undefined, '/compact');
        expect(await rig.session.dataOf('usage')).toHaveLength(before + 1);
        expect(await rig.session.dataOf('conversation.compacted')).toHaveLength(1);
        expect(await rig.session.said()).not.toContain('The summary');
        expect((await failure([], '/nope')).text).toBe('OpenCode has no command /nope.');
        expect((await failure([], '/review !`touch unasked`')).text).toContain('without asking');
      });

      step('has its server behind a password, and not among the ports', async () => {
        const [{ pid }] = await rig.session.dataOf('session.started');
        const sockets = (await system.socketsOf([pid])).get(pid);
        const own = (await system.listeners()).filter(({ id }) => [...sockets].includes(id));
        expect(own).toMatchObject([{ address: '127.0.0.1' }]);
        expect((await fetch(`http://127.0.0.1:${own[0].port}/session`)).status).toBe(401);
        expect((await rig.stack.api.get(`/v1/sessions/${rig.session.id}/ports`)).body.items).toEqual([]);
        await rig.session.stop();
      });
    },
    4 * STARTUP.timeout,
  );

  it('sends nothing to a model that OpenCode put in the place of the one in its settings', STARTUP, async () => {
    projectFile('opencode.json', '{"model": "openai/gpt-5"}');
    await rig.start();
    await rig.ready();
    const before = rig.model.requests.length;
    expect(await failure([])).toMatchObject({
      kind: 'auth',
      text: expect.stringMatching(/gpt-5.*opencode auth login/),
    });
    expect(rig.model.requests).toHaveLength(before);
    await rig.session.stop();
  });

  it('names the login if it has no provider', STARTUP, async () => {
    projectFile('opencode.json', '{"enabled_providers": []}');
    const { body } = await rig.stack.api.post('/v1/sessions', { repoId: rig.stack.repo.id });
    expect(JSON.stringify(body)).toContain('opencode auth login');
  });
});
