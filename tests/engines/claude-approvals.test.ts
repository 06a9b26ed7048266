import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { pressAtDialog } from './support/claude-dialog.ts';
import { claudeRig } from './support/claude-rig.ts';
import { type Driver, drive } from './support/driver.ts';
import { inboxOf } from './support/inbox.ts';
import { describeWithBinary } from './support/index.ts';

const ALLOW = { decision: 'allow' };
const IN_TERMINAL = { state: 'answered', answer: null, answeredBy: null, note: 'Answered in the terminal.' };
const TOKEN = `ghp_${'a'.repeat(36)}`;

const bash = (command) => ({ name: 'Bash', input: { command } });
const choice = (question, ...labels) => ({
  question,
  header: 'Choice',
  multiSelect: false,
  options: labels.map((label) => ({ label, description: `Use ${label}` })),
});

describeWithBinary('claude', "Claude Code's approvals and questions", () => {
  const rig = claudeRig({ serverEnv: {} });
  let claude: Driver;
  let inbox: ReturnType<typeof inboxOf>;
  const made = (name) => existsSync(join(rig.scratch.cwd, name));
  const heard = (text) =>
    expect.poll(() => rig.model.requests.flatMap((sent) => sent.toolResults).join()).toContain(text);
  const cli = (...args) => rig.stack.cli(['inbox', ...args]);

  /** Has the model make these calls in one reply. */
  async function calls(...toolCalls) {
    await claude.reaches({ activity: 'idle' });
    // Claude Code starts turns of its own, as when a background agent ends.
    rig.model.script = ({ prompt }) => {
      if (!prompt.includes('Go on')) return 'Done.';
      rig.model.script = () => 'Done.';
      return { toolCalls };
    };
    await claude.deliver('Go on');
  }

  async function choose(key, done) {
    const terminal = await rig.stack.api.terminal(claude.id);
    await pressAtDialog(terminal, key);
    await done().finally(terminal.close);
  }

  function readOutside(name) {
    writeFileSync(join(rig.scratch.home, name), `Text of ${name}`);
    return { name: 'Read', input: { file_path: join(rig.scratch.home, name) } };
  }

  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await claude.screen());
  });

  beforeEach(async () => {
    // One session serves every test, until a test ends it.
    if (claude && (await claude.session()).state === 'live') return;
    claude = drive(rig.stack.api, (await rig.start()).id);
    inbox = inboxOf(rig.stack.api, claude.id);
  });

  it('keeps an ask through a crash of the server and the daemon, and takes no answer while the runner is away', async () => {
    await calls(bash(`touch first # ${TOKEN}`));
    const [ask] = await inbox.raised();
    expect(ask).toMatchObject({
      title: 'Run touch first # [masked]',
      detail: { tool: bash('touch first # [masked]'), partial: true },
    });
    expect((await inbox.answer(ask, { done: true })).status).toBe(400);

    await Promise.all([rig.stack.killServer(), rig.stack.killRunner()]);
    await rig.stack.startServer();
    expect(await inbox.answer(ask, ALLOW)).toMatchObject({ status: 409, body: { error: { code: 'runner_offline' } } });
    await rig.stack.startRunner();
    expect(await inbox.open('permission')).toEqual([ask]);
    expect(made('first')).toBe(false);

    const answered = { state: 'answered', answer: ALLOW, answeredBy: { id: rig.stack.org.userId } };
    expect(await inbox.answer(ask, ALLOW)).toMatchObject({ status: 200, body: answered });
    await expect.poll(() => made('first')).toBe(true);
    await expect.poll(claude.screen).not.toContain('Do you want to proceed?');
    const states = (await claude.dataOf('ask.state')).filter(({ id }) => id === ask.id).map(({ state }) => state);
    expect(states).toEqual(['open', 'answered']);
  });

  it('shows two approvals at once, ties each answer to its own, and tells the later of two tabs', async () => {
    await calls(readOutside('a.txt'), readOutside('b.txt'));
    const [a, b] = await inbox.raised('permission', 2);
    const [won, lost] = (await Promise.all([inbox.answer(b, ALLOW), inbox.answer(b, ALLOW)])).sort(
      (one, other) => one.status - other.status,
    );
    expect([won.status, lost.status]).toEqual([200, 409]);
    expect(lost.body.error.message).toContain(`${won.body.answeredBy.name} has already allowed this`);

    expect(await cli('deny', a.id.slice(0, 8), 'Not', 'that', 'one')).toMatchObject({ code: 0 });
    await heard('Not that one');
    await heard('Text of b.txt');
    expect(JSON.stringify(rig.model.requests)).not.toContain('Text of a.txt');
  });

  it('retires an ask at a Yes in the terminal, while its command still runs', async () => {
    await calls(bash('touch local; until [ -e gate ]; do sleep 0.1; done'));
    const [ask] = await inbox.raised();
    await choose('1', () => inbox.becomes(ask, IN_TERMINAL));
    const late = await inbox.answer(ask, { decision: 'deny' });
    expect(late).toMatchObject({
      status: 409,
      body: { error: { message: expect.stringContaining('in the terminal') } },
    });
    writeFileSync(join(rig.scratch.cwd, 'gate'), '');
  });

  it('retires only the one of two that the terminal answered', async () => {
    await calls(readOutside('c.txt'), readOutside('d.txt'));
    const [c, d] = await inbox.raised('permission', 2);
    await choose('1', () => inbox.becomes(c, IN_TERMINAL));
    expect((await inbox.answer(d, ALLOW)).status).toBe(200);
    await heard('Text of d.txt');
  });

  it('retires an ask at a No in the terminal', async () => {
    await calls(bash('touch refused'));
    const [ask] = await inbox.raised();
    await choose('\x1b', () => inbox.becomes(ask, IN_TERMINAL));
    expect(made('refused')).toBe(false);
  });

  it('allows for the session without writing to any settings', async () => {
    await calls(bash('git init -q again'));
    const [ask] = await inbox.raised();
    expect(ask.detail).toMatchObject({ canAllowSession: true, sessionScope: expect.stringContaining('git init') });
    expect(await cli('allow', ask.id, '--session')).toMatchObject({ code: 0 });
    await expect.poll(() => made('again')).toBe(true);
    await calls(bash('git init -q unasked'));
    await expect.poll(() => made('unasked')).toBe(true);
    expect(made('.claude')).toBe(false);
    expect(readFileSync(join(rig.scratch.configDir, 'settings.json'), 'utf8')).not.toContain('git init');
  });

  it('takes answers to questions, by option or in words', async () => {
    await calls({ name: 'AskUserQuestion', input: { questions: [choice('Which store?', 'Postgres', 'SQLite')] } });
    const [one] = await inbox.raised('question');
    expect(one).toMatchObject({ title: 'Which store?' });
    expect((await inbox.answer(one, { option: 'Redis' })).body.error.message).toContain('"Postgres", "SQLite"');
    expect((await inbox.answer(one, ALLOW)).status).toBe(400);
    expect((await inbox.answer(one, { option: ' sqlite' })).body.answer).toEqual({ option: 'SQLite' });
    await heard('"Which store?"="SQLite"');

    const questions = [choice('Which port?', '80', '443'), choice('Which name?', 'Ada', 'Bo')];
    await calls({ name: 'AskUserQuestion', input: { questions } });
    const [two] = await inbox.raised('question');
    expect((await inbox.answer(two, { text: '443' })).status).toBe(400);
    expect(await cli('answer', two.id, '443', TOKEN)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('--send-secret'),
    });
    expect(await cli('answer', two.id, '443', 'My own name')).toMatchObject({ code: 0 });
    await heard('"Which port?"="443", "Which name?"="My own name"');
  });

  it('answers tasks by number from the command line', async () => {
    const task = (input) => ({ name: 'mcp__farhand_tasks__assign_task', input: { why: 'It is needed', ...input } });
    await calls(
      task({ kind: 'choose', title: 'Pick a host', options: ['Near', 'Far'] }),
      task({ kind: 'do', title: 'Sign up' }),
    );
    const [[pick], [chore]] = [await inbox.raised('choose'), await inbox.raised('do')];
    const [chosen, done] = await Promise.all([
      cli('answer', `#${pick.number}`, 'far', '--json'),
      cli('done', `${chore.number}`, '--json'),
    ]);
    expect([chosen, done].map(({ stdout }) => JSON.parse(stdout).answer)).toEqual([{ option: 'Far' }, { done: true }]);
    for (const ask of [pick, chore]) await inbox.becomes(ask, { delivery: { state: 'delivered' } });
  });

  it("brings up a background agent's hidden dialog at a key", async () => {
    await claude.reaches({ activity: 'idle' });
    const agent = {
      name: 'Agent',
      input: { description: 'Side job', prompt: 'Do the side job', run_in_background: true },
    };
    rig.model.script = ({ prompt }) => {
      if (prompt.includes('Do the side job')) return { toolCalls: [bash('touch aside')] };
      return prompt.includes('Start an agent') ? { toolCalls: [agent] } : 'Done.';
    };
    await claude.deliver('Start an agent');
    const [ask] = await inbox.raised();
    await claude.press('x', () => expect.poll(claude.screen).toContain('Do you want to proceed?'));
    expect(await inbox.answer(ask, ALLOW)).toMatchObject({ status: 409 });
    await inbox.raised('dialog');
    await choose('\x1b', inbox.empties);
    expect(made('aside')).toBe(false);
  });

  it('prints a diff as text, cuts a huge one, and cancels the ask when the process dies', async () => {
    const content = `\x1b]0;title\x07one\n${'a line of text\n'.repeat(25_000)}`;
    await calls({ name: 'Write', input: { file_path: join(rig.scratch.cwd, 'big.txt'), content } });
    const [ask] = await inbox.raised();
    const [list, shown] = await Promise.all([cli(), cli('show', ask.id.slice(0, 8))]);
    expect(list.stdout).toMatch(new RegExp(`${ask.id.slice(0, 8)} +permission +work@machine1 +Write .*big.txt`));
    expect(shown.stdout).toContain('+ \\u001b]0;title\\u0007one\n+ a line of text');
    expect(shown.stdout).toContain('Some of this is cut or masked');

    process.kill((await claude.session()).pid, 'SIGKILL');
    await inbox.becomes(ask, { state: 'cancelled' });
    expect(await cli('allow', ask.id)).toMatchObject({ code: 1, stderr: expect.stringContaining('already cancelled') });
    expect(made('big.txt')).toBe(false);
    await claude.reaches({ state: 'ended' });
  });
});
