import { expect, it } from 'vitest';
import { inSeconds } from './guarantees/failures.ts';
import { describeGuarantees } from './guarantees/suite.ts';
import { said } from './support/default-engines.ts';

describeGuarantees('claude', (rig) => {
  // The wait is the server's, so one engine is enough. Claude Code is the one that could also go on by itself.
  it('continues at the reset of a usage limit, across a restart of the server', async () => {
    let resetsAt: Date;
    rig.model.script = (request) => {
      resetsAt ??= inSeconds(10);
      return Date.now() < resetsAt.getTime() ? rig.facts.usageLimit(resetsAt) : said(request);
    };
    await rig.session.deliver('Say reset');
    const [ask] = await rig.inbox.raised('error');
    expect(await rig.session.screen()).not.toMatch(/continuing automatically/i);
    expect((await rig.inbox.answer(ask, { retry: 'at_reset' })).status).toBe(200);
    expect(await rig.session.session()).toMatchObject({ continuesAt: resetsAt.toISOString(), unread: false });
    await rig.stack.restartServer();
    await rig.turnsAre({ outcome: 'failed', error: { kind: 'usage_limit' } }, { outcome: 'completed', reply: 'reset' });
  });
});
