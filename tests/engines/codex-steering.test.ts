import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { story } from '../support/story.ts';
import { codexScratch, describeWithBinary, REPLY_USAGE } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

const script = (input) => ({ toolCalls: [{ name: 'exec', input }] });
const patch = (body) => `await tools.apply_patch(${JSON.stringify(`*** Begin Patch\n${body}\n*** End Patch`)});`;

describeWithBinary('codex', 'Codex under its default model', () => {
  const rig = steeringRig({
    scratch(model) {
      const scratch = codexScratch({ ...model, trusted: false, defaultModel: true });
      execFileSync('git', ['init', '--quiet', scratch.cwd]);
      return scratch;
    },
    repos: [{ name: 'app', engine: 'codex', modes: 'danger-full-access' }],
  });
  const config = () => readFileSync(join(rig.scratch.configDir, 'config.toml'), 'utf8');

  story(
    'one session is steered',
    (step) => {
      step('trusts its folder from a card, and is planning before its first prompt', async () => {
        const question = { id: 'c', header: 'Colour', question: 'Which colour?' };
        const options = ['Red', 'Blue'].map((label) => ({ label, description: 'A colour' }));
        rig.replies(
          script(
            `text(await tools.message_user__request_user_input(${JSON.stringify({ questions: [{ ...question, options }] })}))`,
          ),
          { text: '<proposed_plan>\n# The plan\n\n1. **Paint** it\n</proposed_plan>' },
        );
        await rig.start({ mode: 'plan', prompt: 'Plan it' });
        const ask = await rig.card('Folder access');
        expect(ask.detail.options).toEqual(['Trust and continue']);
        await rig.choose(ask, 'Trust and continue');
      });

      step('takes the answer to a question, and shows its plan as it was written', async () => {
        await rig.choose(await rig.card('Which colour?'), 'Blue');
        const ask = await rig.card('Implement this plan?');
        expect(rig.model.requests.at(-1).toolResults.join()).toContain('Blue');
        expect(ask.detail.plan).toBe('# The plan\n\n1. **Paint** it\n');
        await rig.session.reaches({ mode: 'plan' });
        await rig.choose(ask, 'Yes, implement this plan');
        await rig.session.reaches({ mode: 'read-only' });
        await rig.ready();
      });

      step('changes its model and its mode for this session only', async () => {
        const before = config();
        const changed = await rig.session.change({ model: 'gpt-5.6-sol', mode: 'danger-full-access' });
        expect(changed.body).toMatchObject({ model: 'gpt-5.6-sol', mode: 'danger-full-access' });
        expect((await rig.converse('one')).body.model).toBe('gpt-5.6-sol');
        await rig.session.reaches({ model: 'gpt-5.6-sol', mode: 'danger-full-access' });
        expect(config()).toBe(before);
      });

      step('offers on a card only the modes that are allowed', async () => {
        await rig.session.deliver('/permissions');
        const ask = await rig.card('Update Model Permissions');
        expect(ask.detail.options).toEqual(['Full Access (current)', 'Read Only', 'Cancel']);
        expect((await rig.inbox.answer(ask, { option: 'Approve for me' })).status).toBe(400);
        await rig.choose(ask, 'Cancel');
        await rig.session.change({ model: 'gpt-6.3-astra' });
      });

      step("shows a script's commands, exit codes and edits, and not its JavaScript", async () => {
        const edits = patch('*** Add File: a.txt\n+one\n+two') + patch('*** Update File: a.txt\n@@\n-one\n+uno');
        rig.replies(script(`await tools.exec_command({ cmd: 'echo hi; exit 3' }); ${edits} throw new Error('oops');`));
        await rig.converse('two');
        const path = join(rig.scratch.cwd, 'a.txt');
        expect(await rig.session.dataOf('tool.call')).toMatchObject([
          { name: 'exec_command', input: { cmd: 'echo hi; exit 3' } },
          { name: 'apply_patch', input: expect.stringContaining(`*** Add File: ${path}\n+one\n+two\n`) },
          { name: 'apply_patch', input: expect.stringContaining(`*** Update File: ${path}\n@@\n-one\n+uno\n two\n`) },
          { name: 'exec', input: {} },
        ]);
        expect(await rig.session.dataOf('tool.result')).toMatchObject([
          { output: 'hi\nExit code: 3', isError: true },
          { isError: false },
          { isError: false },
          { output: expect.stringContaining('oops'), isError: true },
        ]);
      });

      step('puts a question that it does not wait for in the inbox', async () => {
        const questions = [{ title: 'Which size?', options: ['Small', 'Large'] }];
        rig.replies({ toolCalls: [{ name: 'request_user_input_async', input: { questions } }] });
        await rig.converse('three');
        const [ask] = await rig.inbox.raised('choose');
        expect(ask).toMatchObject({ title: 'Which size?', detail: { options: ['Small', 'Large'] } });
        await rig.inbox.answer(ask, { option: 'Large' });
        await rig.inbox.becomes(ask, { delivery: { state: 'delivered' } });
        await expect.poll(() => rig.model.requests.at(-1).prompt).toContain('Large');
        await rig.ready();
      });

      step("counts a subagent's steps and tokens once, without the history that it inherits", async () => {
        const input = { task_name: 'helper', message: 'Help' };
        rig.replies({ toolCalls: [{ name: 'spawn_agent', namespace: 'collaboration', input }] });
        await rig.converse('four');
        const { callId } = (await rig.session.dataOf('tool.call')).at(-1);
        const ofHelper = async () => (await rig.stack.api.events(rig.session.id)).filter(({ data }) => data.agentId);
        await expect
          .poll(ofHelper)
          .toMatchObject([{ type: 'assistant.message', data: { parentCallId: callId } }, { type: 'usage' }]);
        await rig.session.reaches({ usage: { output: rig.model.requests.length * REPLY_USAGE.output } });
        expect((await rig.session.dataOf('notice')).map(({ code }) => code)).not.toContain('transcript_skipped');
      });

      step('is followed into a new conversation after /title has taken the id away', async () => {
        await rig.session.deliver('/title');
        await expect.poll(rig.session.screen).toContain('Configure Terminal Title');
        expect((await rig.inbox.raised('dialog'))[0].detail.options).toBeUndefined();
        await rig.session.press(' ', () => expect.poll(rig.session.screen).toContain('› [ ] thread-id'));
        await rig.session.press('\r', rig.ready);
        const { conversationId } = await rig.session.session();
        await rig.session.deliver('/clear');
        await rig.converse('five');
        expect((await rig.session.session()).conversationId).not.toBe(conversationId);
      });

      step('does not offer to save another default model', async () => {
        await rig.start({ model: 'gpt-5.6-sol' });
        const ask = await rig.card('Meet GPT-6 Sol');
        expect(ask.detail.options).toEqual(['Use existing model']);
        await rig.choose(ask, 'Use existing model');
        expect((await rig.converse('six')).body.model).toBe('gpt-5.6-sol');
        expect(config()).not.toMatch(/^model =/m);
      });
    },
    180_000,
  );
});
