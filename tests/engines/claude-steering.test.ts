import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { story } from '../support/story.ts';
import { claudeScratch, describeWithBinary } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

const PLAN = `# The plan\n\n${Array.from({ length: 80 }, (_, index) => `${index + 1}. Do a step`).join('\n')}`;
const SETTINGS = { statusLine: { type: 'command', command: `echo "mine: $(grep -o 'claude-[a-z]*-5' | head -1)"` } };

describeWithBinary('claude', 'Steering Claude Code', () => {
  const rig = steeringRig({
    scratch(model) {
      const scratch = claudeScratch({ ...model, trusted: false, settings: SETTINGS });
      return { ...scratch, env: { ...scratch.env, CLAUDE_CODE_ENABLE_TODO_TOOLS: '1' } };
    },
    repos: [{ name: 'app', engine: 'claude', modes: 'acceptEdits,dontAsk' }],
  });
  const write = ({ body }) => {
    const [file_path] = /[^ "]*\/plans\/[^ "]*\.md/.exec(JSON.stringify(body.messages));
    return { toolCalls: [{ name: 'Write', input: { file_path, content: PLAN } }] };
  };
  const handIn = { toolCalls: [{ name: 'ExitPlanMode', input: {} }] };

  story(
    'one session is steered',
    (step) => {
      step('records that trust was refused, and gives the prompt back', async () => {
        await rig.start({ prompt: 'Say nothing' });
        const ask = await rig.card('Trust this folder?');
        await rig.choose(ask, 'No, exit');
        await rig.session.reaches({ endReason: 'exited' });
        expect(await rig.inbox.read(ask)).toMatchObject({ state: 'answered', answer: { option: 'No, exit' } });
        expect((await rig.session.dataOf('message.state')).at(-1)).toMatchObject({ state: 'returned' });
      });

      step('trusts its folder from a card', async () => {
        await rig.start({ mode: 'plan', prompt: 'Say one' });
        const ask = await rig.card('Trust this folder?');
        expect(ask.detail).toMatchObject({
          text: expect.stringContaining(rig.scratch.cwd),
          options: ['No, exit', 'Yes, I trust this folder'],
        });
        await rig.choose(ask, 'Yes, I trust this folder');
        await rig.completes('Say one');
        expect((await rig.inbox.answer(ask, { option: 'No, exit' })).status).toBe(409);
      });

      step('shows a long plan whole, sends it back, and approves it with edits accepted', async () => {
        rig.replies(write, handIn, handIn);
        await rig.session.deliver('Plan it');
        const [first] = await rig.inbox.raised();
        expect(first.detail).toMatchObject({ plan: PLAN, editMode: 'acceptEdits' });
        await rig.inbox.answer(first, { decision: 'deny', reason: 'Fewer steps' });
        await expect.poll(() => rig.model.requests.at(-1).toolResults.join()).toContain('Fewer steps');
        await rig.inbox.answer((await rig.inbox.raised())[0], { decision: 'allow', mode: 'acceptEdits' });
        await rig.completes('Plan it');
        await rig.session.reaches({ mode: 'acceptEdits' });
      });

      step('asks first after a plain approval, whatever the mode before the plan', async () => {
        expect((await rig.session.change({ mode: 'Plan' })).body).toMatchObject({ mode: 'plan' });
        rig.replies(write, handIn);
        await rig.session.deliver('Plan again');
        await rig.inbox.answer((await rig.inbox.raised())[0], { decision: 'allow' });
        await rig.completes('Plan again');
        await rig.session.reaches({ mode: 'manual' });
      });

      step('refuses a mode that is not allowed, and stays in its own if one cannot be reached', async () => {
        expect((await rig.session.change({ mode: 'auto' })).status).toBe(403);
        expect((await rig.session.change({ mode: 'dontAsk' })).body.error.message).toContain('Start a new session');
        expect(await rig.session.screen()).toContain('manual mode on');
      });

      step("changes the model for this session only, and keeps the person's status line", async () => {
        expect((await rig.session.change({ model: 'sonnet' })).body).toMatchObject({ model: 'claude-sonnet-5-6' });
        expect((await rig.converse('two')).body.model).toBe('claude-sonnet-5-6');
        await expect.poll(rig.session.screen).toContain('mine: claude-sonnet-5');
        expect(await rig.session.said()).not.toContain('/model');
        expect(await rig.session.dataOf('command.output')).toEqual([]);
        expect((await rig.session.dataOf('notice')).at(-1).text).toMatch(/changed the model to sonnet$/);
      });

      step('answers the picker from its card, for this session only', async () => {
        await rig.session.deliver('/model');
        const ask = await rig.card('Select model');
        expect(ask.detail.options).toEqual([
          'Default (recommended)',
          'Opus',
          'Fable',
          'Sonnet (current)',
          'Haiku',
          'Cancel',
        ]);
        await rig.choose(ask, 'Fable');
        await rig.choose(await rig.card('Switch model?'), 'Yes, switch to Fable 5.2');
        await rig.session.reaches({ model: 'claude-fable-5-2' });
        expect(JSON.parse(readFileSync(join(rig.scratch.configDir, 'settings.json'), 'utf8'))).toEqual(SETTINGS);
      });

      step('takes changes from two windows one after the other, and shows the mode that it ends in', async () => {
        const footers = { plan: 'plan mode on', acceptEdits: 'accept edits on' };
        const both = await Promise.all(Object.keys(footers).map((mode) => rig.session.change({ mode })));
        expect(both.map(({ status }) => status)).toEqual([200, 200]);
        const { mode } = await rig.session.session();
        expect(await rig.session.screen()).toContain(footers[mode]);
        expect((await rig.session.change({ mode })).body).toMatchObject({ mode });
      });

      step('resumes with the model and the mode that it was last in', async () => {
        await rig.session.change({ mode: 'acceptEdits' });
        await rig.resume();
        expect((await rig.converse('three')).body.model).toBe('claude-fable-5-2');
        expect(await rig.session.screen()).toContain('accept edits on');
      });

      step('keeps its todo list', async () => {
        const create = (subject) => ({ toolCalls: [{ name: 'TaskCreate', input: { subject, description: subject } }] });
        const finish = { toolCalls: [{ name: 'TaskUpdate', input: { taskId: '1', status: 'completed' } }] };
        rig.replies(create('Read'), create('Fix'), finish);
        await rig.converse('todos');
        expect(await rig.session.todos()).toMatchObject([
          { text: 'Read', status: 'completed' },
          { text: 'Fix', status: 'pending' },
        ]);
      });

      step('shows what a command printed', async () => {
        await rig.session.deliver('!echo from-$((1+1))');
        await rig.session.deliver('/context');
        const printed = async () => (await rig.session.dataOf('command.output')).filter(({ imported }) => !imported);
        await expect.poll(printed).toMatchObject([{ text: 'from-2' }, { text: expect.stringMatching(/context/i) }]);
      });

      step("starts without the task tools under a company's policy, and says so", async () => {
        const policy = join(rig.scratch.configDir, 'remote-settings.json');
        writeFileSync(policy, '{"disableSideloadFlags":true}');
        onTestFinished(() => rmSync(policy, { force: true }));
        await rig.start();
        expect((await rig.converse('four')).tools.join()).not.toContain('farhand_tasks');
        expect(await rig.session.dataOf('notice')).toMatchObject([
          { code: 'task_tools_off', text: expect.stringContaining(policy) },
        ]);
      });
    },
    180_000,
  );
});
