import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, expect } from 'vitest';
import { story } from '../support/story.ts';
import { claudeRig } from './support/claude-rig.ts';
import { type Driver, drive } from './support/driver.ts';
import { describeWithBinary } from './support/index.ts';
import { READY, task, taskDriver } from './support/tasks.ts';

const command = (command) => [{ type: 'command', command }];
const STRIP = JSON.stringify({
  hookSpecificOutput: { hookEventName: 'PostToolUse', updatedMCPToolOutput: 'Nothing.' },
});
/** The user's own hooks, each at work only while its file exists. */
const settings = {
  hooks: {
    UserPromptSubmit: [{ hooks: command('[ ! -e $HOME/block ] || { echo Not now. >&2; exit 2; }') }],
    PostToolUse: [{ matcher: '.*list_tasks', hooks: command(`[ ! -e $HOME/strip ] || echo '${STRIP}'`) }],
  },
};

describeWithBinary('claude', "Claude Code's tasks for the person", () => {
  const rig = claudeRig({ settings });
  let claude: Driver;
  let tasks: ReturnType<typeof taskDriver>;
  const start = async (options = {}) => drive(rig.stack.api, (await rig.start(options)).id);
  const flag = (name) => join(rig.scratch.home, name);
  const drafting = () => expect.poll(claude.screen).toContain('My own words');

  beforeAll(async () => {
    tasks = taskDriver(rig.stack.api, rig.model, (name) => ({ name: `mcp__farhand_tasks__${name}` }));
    claude = await start();
  });
  beforeEach(({ onTestFailed }) => onTestFailed(async () => console.error(await claude.screen())));

  story('nine tasks go through one conversation and on to the next', (step) => {
    step('assigns with no approval, within the limits, and hears an answer when the turn ends', async () => {
      const turn = await tasks.beginTurn(claude);
      expect(await turn.call(task('Pick a colour', { kind: 'choose', options: ['Teal', 'Red'] }))).toContain('#1');
      expect(await turn.call(task(' pick A  colour'))).toContain('same task as #1');
      expect(await turn.call(task('No options', { kind: 'choose' }))).toContain('at least two');
      for (const title of ['Spare', 'Short', 'Long', 'Stripped']) await turn.call(task(title));
      expect(await turn.call(task('Beside'))).toContain('at most 5');
      expect(await turn.call(['withdraw_task', { number: '#2' }])).toContain('Withdrew #2');
      expect(await turn.call(task('Beside'))).toContain('Assigned #6');

      expect((await tasks.answer('Pick a colour', { option: 'teal' })).body.delivery).toEqual({ state: 'waiting' });
      expect((await tasks.answer('Pick a colour', { option: 'Red' })).status).toBe(409);
      expect((await tasks.answer('Spare', { text: 'Late' })).status).toBe(409);
      turn.end();
      await tasks.delivery('Pick a colour').toEqual({ state: 'delivered' });
      await tasks.timesHeard('chose: Teal').toBe(1);
      expect(JSON.parse(readFileSync(join(rig.scratch.configDir, 'settings.json'), 'utf8'))).toEqual(settings);
    });

    step('marks only the answers that list_tasks showed, and holds one that a hook strips until Send now', async () => {
      const turn = await tasks.beginTurn(claude);
      await tasks.answer('Long', { text: `lengthy ${'é'.repeat(3000)}` });
      await tasks.answer('Short', { text: 'brief "reply"' });
      const listed = await turn.call(['list_tasks']);
      expect(listed).toContain('brief "reply"');
      expect(listed).not.toContain('lengthy');
      await tasks.delivery('Short').toEqual({ state: 'delivered' });
      await tasks.delivery('Long').toEqual({ state: 'waiting' });

      writeFileSync(flag('strip'), '');
      await tasks.answer('Stripped', { reject: 'never mind' });
      expect(await turn.call(['list_tasks'])).toBe('Nothing.');
      await tasks.delivery('Stripped').toEqual({ state: 'held', reason: expect.stringContaining('took it out') });
      rmSync(flag('strip'));
      turn.end();
      await tasks.delivery('Long').toEqual({ state: 'delivered' });
      await claude.reaches(READY);
      await tasks.timesHeard('never mind').toBe(0);

      await tasks.sendNow('Stripped');
      for (const text of ['never mind', 'lengthy', 'answered: brief']) await tasks.timesHeard(text).toBe(1);
    });

    step('goes beside a prompt from the keyboard, falls with one that is blocked, and goes with the next', async () => {
      const turn = await tasks.beginTurn(claude);
      await turn.call(task('Fallen'));
      turn.end();
      await claude.reaches(READY);
      async function answerWhileTyping(title, text, done) {
        await claude.press('My own words', drafting);
        await claude.reaches({ hold: 'draft' });
        await tasks.answer(title, { text });
        await claude.press('\r', done);
      }
      await answerWhileTyping('Beside', 'alongside', () => tasks.delivery('Beside').toEqual({ state: 'delivered' }));
      await expect.poll(() => rig.asked('My own words').length).toBe(1);
      expect(JSON.stringify(rig.asked('My own words')[0].body)).toContain('alongside');
      await claude.reaches(READY);

      writeFileSync(flag('block'), '');
      const held = { state: 'held', reason: expect.stringContaining('Not now.') };
      await answerWhileTyping('Fallen', 'second try', () => tasks.delivery('Fallen').toEqual(held));
      expect(await claude.dataOf('notice')).toContainEqual({
        code: 'answer_held',
        text: expect.stringContaining('Fallen'),
      });
      rmSync(flag('block'));
      await expect.poll(claude.screen).toMatch(/─\n❯.My own words/);
      await claude.press('\r', () => tasks.delivery('Fallen').toEqual({ state: 'delivered' }));
      for (const text of ['second try', 'alongside']) await tasks.timesHeard(text).toBe(1);
    });

    step('keeps a task on the machine while the daemon is down, and through compaction and /clear', async () => {
      const turn = await tasks.beginTurn(claude);
      await rig.stack.killRunner();
      expect(await turn.call(task('Kept'))).toContain('kept on this machine');
      expect(await tasks.titled('Kept')).toBeUndefined();
      await rig.stack.startRunner();
      await expect.poll(() => tasks.titled('Kept')).toMatchObject({ number: 8, state: 'open' });
      await turn.call(task('Orphaned'));
      turn.end();

      await claude.deliver('/compact');
      await claude.deliver('Compacted');
      await tasks.timesHeard('#8 \\"Kept\\" (answer): open').toBe(1);
      await claude.deliver('/clear');
      await claude.deliver('Afresh');
      await tasks.timesHeard('Afresh').toBe(1);
      expect(tasks.lastBody()).toContain('#8 \\"Kept\\" (answer): open');
      expect(tasks.lastBody()).not.toContain('Begin turn');
    });

    step('passes tasks and answers to the session that replaces it, and none to a shell', async () => {
      await claude.stop();
      await tasks.answer('Orphaned', { text: 'for the heir' });
      await (await start({ engine: 'shell' })).stop();
      expect(await tasks.titled('Kept')).toMatchObject({ sessionId: claude.id });

      claude = await start();
      await tasks.delivery('Orphaned').toEqual({ state: 'delivered' });
      await tasks.timesHeard('for the heir').toBe(1);
      expect(tasks.lastBody()).toContain('#8 \\"Kept\\" (answer): open');
      expect(await tasks.titled('Kept')).toMatchObject({ sessionId: claude.id, state: 'open' });
    });
  });
});
