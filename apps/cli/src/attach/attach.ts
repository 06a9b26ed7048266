import { Failure, shortId } from '@farhand/protocol';
import type { LocalSession } from '@farhand/runner';
import { eventually, stopRequested } from '../lifetime.ts';
import { plainText } from '../terminal/print.ts';
import type { DetachKey } from './detach-key.ts';
import { OwnTerminal, terminalSize } from './own-terminal.ts';

/** A host tells its viewers of an exit a moment before its journal. */
const JOURNAL_DEADLINE_MS = 1000;

type Outcome = 'detached' | 'lost' | { code: number | null };

function relay(session: LocalSession, terminal: OwnTerminal, key: DetachKey): Promise<Outcome> {
  return new Promise((resolve) => {
    let drawn = 0;
    const channel = session.view(terminalSize(), {
      onFrame(frame): void {
        if (frame instanceof Uint8Array) {
          terminal.draw(frame, () => {
            drawn += frame.length;
            channel.send({ type: 'ack', bytes: drawn });
          });
        } else if (frame.type === 'snapshot') terminal.clear();
        else if (frame.type === 'exit') leave(frame);
      },
      onClose: () => leave('lost'),
    });
    function leave(outcome: Outcome): void {
      resolve(outcome);
      channel.destroy();
    }
    process.stdin.on('data', (keys: Buffer) => {
      const at = keys.toString('latin1').search(key.pattern);
      if (at !== 0) channel.send(at < 0 ? keys : keys.subarray(0, at));
      if (at >= 0) leave('detached');
    });
    // The window was closed.
    process.stdin.on('end', () => leave('detached')).on('error', () => leave('detached'));
    process.stdout.on('resize', () => channel.send({ type: 'resize', ...terminalSize(), claim: true }));
    void stopRequested().then(() => leave('detached'));
    process.on('SIGQUIT', () => leave('detached'));
  });
}

/** Lends this terminal to a session until it ends, and exits as it did, or until the person detaches. */
export async function attach(session: LocalSession, key: DetachKey): Promise<void> {
  const id = shortId(session.record.id);
  const terminal = new OwnTerminal();
  const outcome = await relay(session, terminal, key);
  terminal.restore({ midScreen: typeof outcome === 'string' });
  if (outcome === 'detached') {
    console.error(`Detached. The session keeps running; \`farhand attach ${id}\` returns to it.`);
    return;
  }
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
