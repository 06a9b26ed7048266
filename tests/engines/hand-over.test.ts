import { expect, it } from 'vitest';
import { DEFAULT_ENGINES, STARTUP } from './support/default-engines.ts';
import { drive } from './support/driver.ts';
import { inboxOf } from './support/inbox.ts';
import { describeWithBinary } from './support/index.ts';
import { suiteRig } from './support/rig.ts';
import { codexScratch } from './support/scratch.ts';

const NOTE = 'Keep the cents as integers.';

describeWithBinary('claude', 'Claude Code', () => {
  describeWithBinary('codex', 'and Codex', () => {
    const startRig = suiteRig({
      scratch(settings) {
        const claude = DEFAULT_ENGINES.claude.scratch(settings);
        const codex = codexScratch({ ...settings, folders: [claude.cwd] });
        const remove = () => [claude, codex].map((each) => each.remove());
        return { ...claude, env: { ...codex.env, ...claude.env }, remove };
      },
      repos: [{ name: 'app', engine: 'claude' }],
    });

    it('hand over at a usage limit, and the new model gets the edited brief once', STARTUP, async () => {
      const { model, stack } = await startRig();
      const { api } = stack;
      model.script = () => 'The total is fixed.';
      const claude = drive(api, (await api.startSession(stack.repo.id, { prompt: 'Fix the cart total' })).id);
      await expect.poll(claude.turns, STARTUP).toMatchObject([{ outcome: 'completed' }]);
      model.script = () => DEFAULT_ENGINES.claude.usageLimit(new Date((Math.ceil(Date.now() / 1000) + 3600) * 1000));
      await claude.deliver('Now add coupons');
      await inboxOf(api, claude.id).raised('error');

      const { text } = await api.call('GET /v1/sessions/{id}/brief', { id: claude.id });
      expect(text).toMatch(/> Fix the cart total.*> Now add coupons.*> The total is fixed\..*It failed.*limit/s);
      model.script = () => 'Coupons work.';
      const body = { engine: 'codex', brief: `${NOTE}\n\n${text}` };
      const codex = drive(api, (await api.call('POST /v1/sessions/{id}/fork', { id: claude.id, body })).id);
      await expect.poll(codex.turns, STARTUP).toMatchObject([{ outcome: 'completed', reply: 'Coupons work.' }]);
      await codex.deliver('Thanks');
      await expect.poll(codex.turns).toMatchObject([{}, { outcome: 'completed' }]);

      const heard = model.requests.at(-1).turns.map((turn) => turn.text);
      expect(heard.join('\n').split(body.brief)).toHaveLength(2);
      expect(heard.at(-1)).toBe('Thanks');
      const { cwd, ...old } = await claude.session();
      expect(old).toMatchObject({ state: 'ended', needsYou: false });
      expect(await codex.session()).toMatchObject({ cwd, continuity: 'briefed', title: 'Fix the cart total' });
      expect((await codex.dataOf('notice')).map(({ code }) => code)).toEqual(['handed_over_from']);

      const { conversationId } = old;
      await codex.stop();
      const watch = await api.call('POST /v1/repos/{id}/conversations/{conversationId}/watch', {
        id: stack.repo.id,
        conversationId,
      });
      await expect.poll(drive(api, watch.id).said).toContain('Now add coupons');
      const fromWatch = await api.call('POST /v1/sessions/{id}/fork', { id: watch.id, body: { engine: 'codex' } });
      expect(await drive(api, fromWatch.id).dataOf('notice')).toMatchObject([
        { text: expect.stringContaining('cannot stop it'), brief: expect.stringContaining('> Now add coupons') },
      ]);
      expect(await drive(api, watch.id).session()).toMatchObject({ state: 'live' });
    });
  });
});
