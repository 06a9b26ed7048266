import { expect, it } from 'vitest';
import { describeGuarantees } from './guarantees/suite.ts';
import { heldReply, REPLY_USAGE } from './support/index.ts';

describeGuarantees('gemini-acp', (rig) => {
  it('counts the calls of a turn that fails, is interrupted or is stopped, and none again after a resume', async () => {
    const before = (await rig.session.session()).usage;
    const hasUsed = (calls) =>
      rig.session.reaches({
        usage: Object.fromEntries(Object.entries(REPLY_USAGE).map(([key, one]) => [key, before[key] + calls * one])),
      });
    /** A turn whose first call to the model is answered, and whose second gets this. */
    async function begin(word, second) {
      const asked = rig.model.requests.length;
      rig.replies({ toolCalls: [{ name: 'list_directory', input: { dir_path: '.' } }] }, second);
      await rig.session.deliver(`Say ${word}`);
      await expect.poll(() => rig.model.requests.length).toBe(asked + 2);
    }
    const { id } = rig.session;

    await begin('failing', { status: 400, message: 'Refused by the script' });
    await rig.turnsAre({ outcome: 'failed' });
    await hasUsed(1);
    await rig.ready();
    await begin('cut', heldReply().reply);
    await rig.api.call('POST /v1/sessions/{id}/interrupt', { id });
    await rig.turnsAre({ outcome: 'failed' }, { outcome: 'interrupted' });
    await hasUsed(2);
    await rig.ready();
    await begin('stopped', heldReply().reply);
    await rig.api.call('POST /v1/sessions/{id}/stop', { id });
    await hasUsed(3);

    rig.replies();
    rig.use((await rig.api.call('POST /v1/sessions/{id}/resume', { id })).id);
    await rig.ready();
    await rig.converse('resumed');
    expect(await rig.session.session()).toMatchObject({ continuity: 'resumed', usage: REPLY_USAGE });
  });
});
