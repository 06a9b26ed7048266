import { Failure, shortId } from '@farhand/protocol';
import type { LocalSession } from '@farhand/runner';
import { eventually } from '../lifetime.ts';
import { plainText } from '../terminal/print.ts';
import type { DetachKey } from './detach-key.ts';
import { OwnTerminal, terminalSize } from './own-terminal.ts';
import { drawFrames, type Exit, forwardInput, type Send, sayDetached } from './relay.ts';

/** A host tells its viewers of an exit a moment before its journal. */
const JOURNAL_DEADLINE_MS = 1000;

type Outcome = 'detached' | 'lost' | Exit;

function relay(session: LocalSession, terminal: OwnTerminal, key: DetachKey): Promise<Outcome> {
  return new Promise((resolve) => {
    const send: Send = (frame) => channel.send(frame);
    const channel = session.view(terminalSize(), {
      onFrame: drawFrames(terminal, send, leave),
      onClose: () => leave('lost'),
    });
    function leave(outcome: Outcome): void {
      resolve(outcome);
      channel.destroy();
    }
    forwardInput(key, send, () => leave('detached'));
  });
}

/** Lends this terminal to a session until it ends, and exits as it did, or until the person detaches. */
export async function attach(session: LocalSession, key: DetachKey): Promise<void> {
  const id = shortId(session.record.id);
  const terminal = new OwnTerminal();
  const outcome = await relay(session, terminal, key);
  terminal.restore({ midScreen: typeof outcome === 'string' });
  if (outcome === 'detached') return sayDetached(id);
  await eventually(JOURNAL_DEADLINE_MS, async () => session.exit !== undefined);
  const { exit } = session;
  if (outcome !== 'lost') process.exitCode = outcome.code ?? 1;
  else if (!exit) throw new Failure('unavailable', `Lost the host of session ${id}. See \`farhand runner status\`.`);
  else {
    // It was over before this terminal could join.
    if (session.lastScreen) console.log(plainText(session.lastScreen));
    process.exitCode = exit.exitCode ?? 1;
  }
  if (exit?.reason === 'stopped') console.error(`\n${exit.detail ?? `Session ${id} was stopped from elsewhere.`}`);
}
