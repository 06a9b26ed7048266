import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { isRunning } from '../../support/wait.ts';
import type { Rig } from './rig.ts';

export function testCrashes(rig: Rig): void {
  /** The daemon goes twice in one turn: while the model is asked, and with an approval open. A message waits throughout. */
  async function losesNothing(word: string, endDaemon: () => Promise<unknown>) {
    const { pid } = await rig.session.session();
    const release = await rig.beginHeld(word, 'Ran it.');
    const waiting = await rig.session.send(`Say ${word}Next`);
    await expect.poll(waiting).toMatchObject({ state: 'queued', waitingFor: 'turn' });

    await endDaemon();
    release({ text: 'Running it.', toolCalls: [rig.facts.shell(`echo once >> ${word}`)] });
    await rig.stack.startRunner();
    const ask = await rig.approval(`>> ${word}`);

    await endDaemon();
    await rig.stack.machine.waitUntil('offline');
    expect((await rig.inbox.answer(ask, rig.facts.approval.allow)).body.error.code).toBe('runner_offline');
    await rig.stack.startRunner();
    expect(await rig.inbox.open(ask.kind)).toMatchObject([{ id: ask.id }]);
    await rig.answer(ask, 'allow');

    await rig.turnsAre({ outcome: 'completed' }, { outcome: 'completed', messageId: (await waiting()).id });
    const texts = async (type) => (await rig.dataOf(type)).map(({ text }) => text);
    expect(await texts('user.message')).toEqual([`Say ${word}`, `Say ${word}Next`]);
    expect(await texts('assistant.message')).toEqual(['Running it.', 'Ran it.', `${word}Next`]);
    expect(await rig.dataOf('tool.call')).toHaveLength(1);
    expect(await rig.dataOf('tool.result')).toMatchObject([{ isError: false }]);
    expect((await rig.dataOf('ask.state')).filter(({ id }) => id !== ask.id)).toEqual([]);
    expect(rig.sh(`cat ${word}`)).toBe('once');
    expect([rig.asked(word).length, rig.asked(`${word}Next`).length]).toEqual([1, 1]);
    expect(await waiting()).toMatchObject({ state: 'delivered' });
    expect(await rig.session.session()).toMatchObject({ state: 'live', pid });
    expect(isRunning(pid)).toBe(true);
    const numbers = (await rig.api.events(rig.session.id)).map(({ seq }) => seq);
    expect(numbers).toEqual(numbers.map((_, index) => index + 1));
  }

  it('loses nothing when the daemon is killed in mid-turn, and with an approval open', () =>
    losesNothing('killed', rig.stack.killRunner));

  it('loses nothing when the daemon is upgraded in mid-turn, and with an approval open', async () => {
    const builds = () => readdirSync(join(rig.stack.machine.home, 'runner/runtime'));
    const before = builds();
    await losesNothing('upgraded', () => {
      rig.install();
      return rig.stack.stopRunner();
    });
    expect(builds()).not.toEqual(before);
  });
}
