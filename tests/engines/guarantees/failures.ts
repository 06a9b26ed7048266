import { expect, it } from 'vitest';
import type { Rig } from './rig.ts';

export const inSeconds = (seconds: number): Date => new Date((Math.ceil(Date.now() / 1000) + seconds) * 1000);

export function testFailures(rig: Rig): void {
  /** The turn has failed, says why in the inbox, and is tried again from there. Returns its error. */
  async function failsAndIsRetried(error: object) {
    await rig.turnsAre({ outcome: 'failed', error });
    const [ask] = await rig.inbox.raised('error');
    expect(ask.detail).toMatchObject({ error });
    await rig.ready();
    rig.model.script = () => 'Mended.';
    await rig.inbox.answer(ask, { retry: true });
    await rig.turnsAre({ outcome: 'failed' }, { outcome: 'completed', reply: 'Mended.' });
    return ask.detail.error;
  }

  it('completes a turn whose error it retries by itself', async () => {
    rig.replies({ status: 500, message: 'Briefly down', headers: { 'x-should-retry': 'true' } });
    await rig.session.deliver('Say recovered');
    await rig.turnsAre({ outcome: 'completed', reply: 'recovered' });
    expect(rig.asked('recovered')).toHaveLength(2);
  });

  it('fails a turn while neither the daemon nor the server runs', async () => {
    const refusal = { status: 400, message: 'Refused by the script' };
    const release = await rig.beginHeld('refused');
    await Promise.all([rig.stack.killRunner(), rig.stack.killServer()]);
    rig.model.script = () => refusal;
    release(refusal);
    await rig.stack.startServer();
    await rig.stack.startRunner();
    await failsAndIsRetried({ kind: 'other', text: expect.stringContaining(refusal.message) });
  });

  it('fails a turn at a usage limit, and says when that resets', async () => {
    const resetsAt = inSeconds(3600);
    rig.model.script = () => rig.facts.usageLimit(resetsAt);
    await rig.session.deliver('Say limited');
    const { retryAt } = await failsAndIsRetried({ kind: 'usage_limit' });
    expect(Math.abs(Date.parse(retryAt) - resetsAt.getTime())).toBeLessThan(60_000);
  });

  it('fails a turn when it must be signed in again', async () => {
    rig.model.script = () => ({ status: 401, message: 'No such key', error: { type: 'authentication_error' } });
    await rig.session.deliver('Say unknown');
    await failsAndIsRetried({ kind: 'auth' });
  });
}
