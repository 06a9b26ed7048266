import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { story } from '../support/story.ts';
import { type Driver, drive } from './support/driver.ts';
import { codexScratch, describeWithBinary, heldReply, REPLY_USAGE } from './support/index.ts';
import { suiteRig } from './support/rig.ts';

/** The user's own settings: a `notify`, and no asking at all. */
const CONFIG = `
approval_policy = "never"
sandbox_mode = "danger-full-access"
notify = ["sh", "-c", "touch $HOME/notified"]
`;
/** And a hook that blocks secrets. Codex has the user review it once. */
const CONFIG_WITH_HOOK = `${CONFIG}hooks.UserPromptSubmit = [{ hooks = [{ type = "command", command = "! grep -q SECRET || { echo No. >&2; exit 2; }" }] }]
`;
const READY = { activity: 'idle', hold: null };

describeWithBinary('codex', 'Codex, started from Farhand', () => {
  let model;
  let scratch;
  let stack;
  let codex: Driver;

  function useRig(config: string) {
    const startRig = suiteRig({
      scratch: (model) => codexScratch({ ...model, config }),
      repos: [
        { name: 'app', engine: 'codex' },
        { name: 'untrusted', engine: 'codex' },
      ],
    });
    beforeAll(async () => {
      ({ model, scratch, stack } = await startRig());
    });
  }
  beforeEach(({ onTestFailed }) => {
    model.script = () => 'Done.';
    onTestFailed(async () => console.error(await codex.screen()));
  });

  const start = async (repo, settings = {}) => drive(stack.api, (await stack.api.startSession(repo.id, settings)).id);
  const asked = (text) => model.requests.filter(({ prompt }) => prompt.includes(text));
  const settings = () => readFileSync(join(scratch.configDir, 'config.toml'), 'utf8');
  async function turn(session, text) {
    await session.deliver(text);
    await expect.poll(async () => (await session.said()).slice(-2)).toEqual([text, 'Done.']);
  }

  describe("with a hook of the user's", () => {
    useRig(CONFIG_WITH_HOOK);

    story('has it reviewed, and then obeys it', (step) => {
      step("holds a first prompt at the review of the user's hook, and delivers it once afterwards", async () => {
        codex = await start(stack.repo, { prompt: '--version' });
        await codex.reaches({ activity: 'waiting', hold: 'dialog' });
        await expect.poll(codex.screen).toContain('1 hook is new');
        await codex.press('\x1b[B', () => expect.poll(codex.screen).toContain('› 2. Trust all'));
        expect(model.requests).toEqual([]);

        await codex.press('\r', () => expect.poll(codex.said).toEqual(['--version', 'Done.']));
        await codex.reaches({ ...READY, usage: REPLY_USAGE });
        const { conversationId } = await codex.session();
        expect(await codex.dataOf('conversation.changed')).toEqual([{ from: null, to: conversationId, cause: 'new' }]);
      });

      step('offers no port of its own as a preview', async () => {
        const { id } = await codex.session();
        expect((await stack.api.get(`/v1/sessions/${id}/ports`)).body.items).toEqual([]);
      });

      step("leaves the user's settings, notify and hook at work, and returns what the hook blocks", async () => {
        await expect.poll(() => existsSync(join(scratch.home, 'notified'))).toBe(true);
        expect(settings()).toContain(CONFIG_WITH_HOOK);
        expect(settings()).not.toMatch(/terminal_title|approvals_reviewer/);

        const blocked = await codex.send('My SECRET');
        await expect.poll(blocked).toMatchObject({ state: 'returned', reason: 'A hook blocked the prompt: No.' });
        await turn(codex, 'Something else');
        expect(asked('SECRET')).toEqual([]);
      });
    });
  });

  describe('in a session that is running', () => {
    useRig(CONFIG);
    beforeAll(async () => {
      codex = await start(stack.repo);
    });
    beforeEach(async () => {
      await codex.reaches(READY);
    });

    it.each([
      ['100 KB in many lines', `${Array.from({ length: 600 }, (_, line) => `${line} ${'é'.repeat(80)}`).join('\n')}\\`],
      ['a last word that could be completed', 'Read @READ'],
      ['a path', '/etc/hosts is what I mean'],
    ])('takes a message of %s whole', async (_, text) => {
      await turn(codex, text);
      expect(asked(text)).toHaveLength(1);
    });

    it.each([
      ['bang command', '!touch ran'],
      ['long bang command', `!touch ran ${'#'.repeat(3000)}`],
      ['slash command', '/clear'],
      ['long slash command', `/rename ${'#'.repeat(3000)}`],
    ])("takes a tool's %s as text", async (_, text) => {
      await stack.api.tool('send_to_cli', { repo: 'app', text });
      await expect.poll(async () => (await codex.said()).slice(-2)).toEqual([text, 'Done.']);
      expect(existsSync(join(scratch.cwd, 'ran'))).toBe(false);
    });

    it('asks first, holds even an urgent message at the approval, and goes on once it is refused', async () => {
      const input = { cmd: 'touch approved', sandbox_permissions: 'require_escalated', justification: 'May I?' };
      model.script = () => ({ toolCalls: [{ name: 'exec_command', input }] });
      await codex.deliver('Make a file');
      await codex.reaches({ activity: 'waiting' });
      model.script = () => 'Done.';
      const held = await codex.send('After the dialog', { now: true });
      await expect.poll(held).toMatchObject({ state: 'queued', waitingFor: 'dialog' });

      await codex.press('\x1b', () => expect.poll(held).toMatchObject({ state: 'delivered' }));
      await codex.reaches(READY);
      expect(existsSync(join(scratch.cwd, 'approved'))).toBe(false);
    });

    it("joins no person's draft", async () => {
      await codex.press('my own words', () => expect.poll(codex.screen).toContain('› my own words'));
      const later = await codex.send('After the draft');
      await expect.poll(later).toMatchObject({ waitingFor: 'draft' });
      const expected = ['my own words', 'Done.', 'After the draft', 'Done.'];
      await codex.press('\r', () => expect.poll(async () => (await codex.said()).slice(-4)).toEqual(expected));
    });

    it('saves and clears a draft on request', async () => {
      await codex.press('\x1b[200~half of\na thought\x1b[201~', () => expect.poll(codex.screen).toContain('a thought'));
      expect(await stack.api.call('POST /v1/sessions/{id}/draft/clear', { id: codex.id })).toEqual({
        text: 'half of\na thought',
      });
      await turn(codex, 'In its place');
    });

    it('is idle after Esc at the keyboard', async () => {
      model.script = () => heldReply().reply;
      await codex.deliver('Think for ever');
      await expect.poll(() => asked('Think for ever')).toHaveLength(1);
      await codex.press('\x1b', () => codex.reaches(READY));
    });

    it('follows /compact, /new and /resume, the last while the daemon is down', async () => {
      await turn(codex, 'Something to compact');
      const earlierChanges = (await codex.dataOf('conversation.changed')).length;
      const { conversationId: first } = await codex.session();
      await codex.deliver('/compact');
      await expect.poll(() => codex.dataOf('conversation.compacted')).toHaveLength(1);
      // The second waits behind the first, so it would be typed while Codex is between conversations.
      const renewal = await codex.send('/new');
      await turn(codex, 'A new start');
      const { conversationId: second } = await codex.session();
      const before = await codex.said();

      await codex.deliver(`/resume ${first}`);
      await stack.killRunner();
      await stack.startRunner();
      await turn(codex, 'Back again');
      expect((await codex.dataOf('conversation.changed')).slice(earlierChanges)).toMatchObject([
        { from: first, to: second, cause: 'new', messageId: (await renewal()).id },
        { from: second, to: first, cause: 'switch' },
      ]);
      expect(await codex.said()).toEqual([...before, `/resume ${first}`, 'Back again', 'Done.']);
    });

    it('keeps apart two sessions in one folder that clear at once', async () => {
      const both = [codex, await start(stack.repo)];
      await both[1].reaches(READY);
      await Promise.all(both.map((one) => one.deliver('/clear')));
      await Promise.all(both.map((one) => turn(one, `I am ${one.id}`)));

      const listed = await stack.api.list('GET /v1/repos/{id}/conversations', { id: stack.repo.id });
      const ids = await Promise.all(both.map(async (one) => (await one.session()).conversationId));
      expect(listed.filter(({ id }) => ids.includes(id))).toHaveLength(2);
      expect(await both[0].said()).not.toContain(`I am ${both[1].id}`);
      expect(await both[1].said()).toEqual(['/clear', `I am ${both[1].id}`, 'Done.']);
      await both[1].stop();
    });

    it('returns a command that Codex does not know, and clears it out of the way', async () => {
      const unknown = await codex.send('/nonsense here');
      await expect.poll(unknown).toMatchObject({ state: 'returned', reason: expect.stringContaining('did not take') });
      await turn(codex, 'Never mind');
    });

    it('holds a first prompt at the folder trust dialog, and trusts nothing itself', async () => {
      const codex = await start(stack.repos[1], { prompt: 'Held at the door' });
      await codex.reaches({ activity: 'waiting', hold: 'dialog' });
      await expect.poll(codex.screen).toContain('Trust this folder?');
      expect(settings()).not.toContain(stack.repos[1].path);
      await codex.press('\r', () => expect.poll(codex.said).toEqual(['Held at the door', 'Done.']));
    });
  });
});
