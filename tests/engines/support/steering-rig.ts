import { beforeAll, beforeEach, expect } from 'vitest';
import { STARTUP, said } from './default-engines.ts';
import { drive } from './driver.ts';
import { inboxOf } from './inbox.ts';
import { type RigOptions, suiteRig } from './rig.ts';

/** One session of a real CLI at a time, which a person steers without its terminal. */
export function steeringRig(options: RigOptions) {
  const startRig = suiteRig({ script: said, ...options });
  const rig = {
    model: undefined,
    scratch: undefined,
    stack: undefined,
    session: undefined,
    inbox: undefined,
    use(id: string) {
      rig.session = drive(rig.stack.api, id);
      rig.inbox = inboxOf(rig.stack.api, id);
    },
    start: async (settings = {}) => rig.use((await rig.stack.api.startSession(rig.stack.repo.id, settings)).id),
    ready: () => expect.poll(rig.session.session, STARTUP).toMatchObject({ activity: 'idle', hold: null }),
    async resume() {
      await rig.session.stop();
      rig.use((await rig.stack.api.call('POST /v1/sessions/{id}/resume', { id: rig.session.id })).id);
      await rig.ready();
    },
    /** Waits for the card of the dialog with this title. */
    async card(title: string) {
      await expect.poll(() => rig.inbox.open('dialog'), STARTUP).toMatchObject([{ title }]);
      return (await rig.inbox.open('dialog'))[0];
    },
    async choose(ask, option: string) {
      expect(await rig.inbox.answer(ask, { option })).toMatchObject({ status: 200 });
    },
    /** The model gives these replies, and then says what it is told to. */
    replies(...first) {
      rig.model.script = (request) => {
        const next = first.shift() ?? said;
        return typeof next === 'function' ? next(request) : next;
      };
    },
    /** One whole turn, and the request that began it. */
    async converse(word: string) {
      await rig.session.deliver(`Say ${word}`);
      await rig.completes(`Say ${word}`);
      return rig.model.requests.find((request) => said(request) === word);
    },
    completes: (prompt: string) =>
      expect
        .poll(async () => (await rig.session.turns()).at(-1), STARTUP)
        .toMatchObject({ prompt, outcome: 'completed' }),
  };
  beforeAll(async () => {
    Object.assign(rig, await startRig());
  });
  beforeEach(({ onTestFailed }) => onTestFailed(async () => console.error(await rig.session?.screen())));
  return rig;
}
