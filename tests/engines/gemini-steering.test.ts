import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { story } from '../support/story.ts';
import { DAILY_QUOTA, STARTUP } from './support/default-engines.ts';
import { describeWithBinary, geminiScratch } from './support/index.ts';
import { steeringRig } from './support/steering-rig.ts';

const PLAN = `# The plan\n\n${Array.from({ length: 80 }, (_, index) => `${index + 1}. Do a step`).join('\n')}`;

describeWithBinary('gemini', 'Gemini CLI with its title hidden', () => {
  const rig = steeringRig({
    scratch: (model) => geminiScratch({ ...model, settings: { ui: { hideWindowTitle: true } } }),
    repos: [{ name: 'app', engine: 'gemini', modes: 'yolo' }],
  });
  const settings = () => readFileSync(join(rig.scratch.configDir, 'settings.json'), 'utf8');
  const conversation = async () => (await rig.session.session()).conversationId;

  story(
    'one session is steered',
    (step) => {
      let first;

      step('shows a long plan whole, and offers only the modes that are allowed', async () => {
        const write = ({ body }) => {
          const [folder] = /[^ "`]*\/plans\//.exec(JSON.stringify(body));
          return { toolCalls: [{ name: 'write_file', input: { file_path: `${folder}p.md`, content: PLAN } }] };
        };
        rig.replies(write, { toolCalls: [{ name: 'exit_plan_mode', input: { plan_filename: 'p.md' } }] });
        await rig.start({ mode: 'plan', prompt: 'Plan it' });
        const ask = await rig.card('Ready to start implementation?');
        expect(ask.detail).toMatchObject({ plan: PLAN, options: ['Yes, manually accept edits', 'No, keep planning'] });
        await rig.choose(ask, 'Yes, manually accept edits');
        await rig.completes('Plan it');
        await rig.session.reaches({ mode: 'default', model: 'auto' });
        first = await conversation();
      });

      step('changes its model and its mode for this session only', async () => {
        const before = settings();
        const changed = await rig.session.change({ model: 'gemini-2.5-pro', mode: 'yolo' });
        expect(changed.body).toMatchObject({ model: 'gemini-2.5-pro', mode: 'yolo' });
        await rig.converse('one');
        expect((await rig.session.dataOf('usage')).at(-1).model).toBe('gemini-2.5-pro');
        expect((await rig.session.change({ mode: 'plan' })).body).toMatchObject({ mode: 'plan' });
        expect(settings()).toBe(before);
      });

      step("fails a turn at a day's quota, with nobody to answer its dialog", async () => {
        rig.model.script = () => DAILY_QUOTA;
        await rig.session.deliver('Say nothing');
        await rig.session.reaches({ hold: null, lastTurn: { outcome: 'failed', error: { kind: 'usage_limit' } } });
        expect(await rig.inbox.open()).toMatchObject([{ kind: 'error' }]);
        rig.replies();
      });

      step('is followed after /clear', async () => {
        await rig.session.deliver('/clear');
        expect(JSON.stringify((await rig.converse('two')).turns)).not.toContain('Say one');
        expect(await conversation()).not.toBe(first);
      });

      step('is followed after /resume', async () => {
        await rig.session.deliver('/resume');
        await expect.poll(rig.session.screen).toContain('Chat Sessions');
        await rig.session.press('\x1b[B', () => expect.poll(rig.session.screen).toContain('❯ #2'));
        await rig.session.press('\r', rig.ready);
        expect(JSON.stringify((await rig.converse('three')).turns)).toContain('Say one');
        expect(await conversation()).toBe(first);
        expect((await rig.session.said()).filter((text) => text === 'Say one')).toHaveLength(1);
      });

      step('keeps the todo list of a model that has one', async () => {
        await rig.session.stop();
        await rig.start({ model: 'gemini-2.5-pro' });
        await rig.ready();
        const todos = [
          { description: 'Read', status: 'completed' },
          { description: 'Fix', status: 'pending' },
        ];
        rig.replies({ toolCalls: [{ name: 'write_todos', input: { todos } }] });
        await rig.session.deliver('List it');
        await rig.choose(await rig.card('Action Required'), 'Allow once');
        await rig.completes('List it');
        expect(await rig.session.todos()).toMatchObject([
          { text: 'Read', status: 'completed' },
          { text: 'Fix', status: 'pending' },
        ]);
      });
    },
    2 * STARTUP.timeout,
  );
});
