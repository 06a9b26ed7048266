import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import type { Rig } from './rig.ts';

export function testApprovals(rig: Rig): void {
  const { facts } = rig;

  it('asks before it runs a command, holds a message meanwhile, and runs nothing that is denied', async () => {
    rig.replies({ toolCalls: [facts.shell('touch denied')] });
    await rig.session.deliver('Say risky');
    const ask = await rig.approval('touch denied');
    await rig.session.reaches({ activity: 'waiting', needsYou: true });
    const held = await rig.session.send('Say afterwards');
    await expect.poll(held).toMatchObject({ state: 'queued', waitingFor: 'dialog' });

    await rig.answer(ask, 'deny');
    await rig.turnsAre({ outcome: facts.afterDenial ?? 'completed' }, { outcome: 'completed', reply: 'afterwards' });
    expect(existsSync(rig.path('denied'))).toBe(false);
    expect(await rig.inbox.read(ask)).toMatchObject({ state: 'answered', answer: facts.approval.deny });
    expect((await rig.inbox.answer(ask, facts.approval.allow)).status).toBe(409);
  });

  it("asks before it edits, keeps the turn's changes apart from a person's, and is told once of an undo", async () => {
    rig.sh('echo before > mine');
    rig.replies({ toolCalls: [facts.write(rig.path('@edited'), '1\n2\n3\n')] });
    await rig.session.deliver('Say edit');
    const ask = await rig.approval('@edited');
    expect(existsSync(rig.path('@edited'))).toBe(false);
    await rig.answer(ask, 'allow');
    const files = [{ path: '@edited', status: 'added', additions: 3, deletions: 0 }];
    await rig.turnsAre({ outcome: 'completed', changes: { totals: { files: 1, additions: 3, deletions: 0 }, files } });

    rig.sh('echo after > mine');
    const query = { turn: (await rig.turns())[0].id };
    const diff = await rig.api.call('GET /v1/sessions/{id}/diff', { id: rig.session.id, query });
    expect(diff.files).toMatchObject([{ path: '@edited', patch: expect.stringContaining('+3') }]);
    expect((await rig.api.tool('search', { query: '@edited' })).text).toContain(': changed @edited, ');
    expect((await rig.stack.cli(['undo', 'app'])).stdout).toMatch(/\("Say edit"\) will:\n {2}delete +@edited\nDone/);
    expect([existsSync(rig.path('@edited')), rig.sh('cat mine')]).toEqual([false, 'after']);
    // An engine would attach the file that an `@` names.
    expect((await rig.converse('told')).prompt).toContain(String.raw`an earlier turn in "\u0040edited"`);
    expect((await rig.converse('again')).prompt).not.toContain('undid');
  });
}
