import { Failure } from '@farhand/protocol';
import { readPairing } from '@farhand/runner/state';
import { describeDaemon, linkReport } from '../daemon/link-state.ts';
import { eventually } from '../lifetime.ts';
import { readUpRecord } from '../server/up-record.ts';
import { oneLine } from '../terminal/print.ts';
import { installService } from './install.ts';

const START_DEADLINE_MS = 10_000;

export async function installRunner(home: string): Promise<void> {
  const pairing = readPairing(home);
  if (!pairing) throw new Failure('runner_never_paired', 'This machine is not paired. Run `farhand login URL` first.');
  if (pairing.runnerId === readUpRecord(home)?.runnerId) {
    throw new Failure('conflict', 'This runner belongs to `farhand up`. Install both with `farhand up --install`.');
  }
  const { notes, log } = await installService(home, 'runner');
  console.log(notes.join('\n'));
  const reported = await eventually(
    START_DEADLINE_MS,
    async () => (linkReport(home)?.state ?? 'revoked') !== 'revoked',
  );
  console.log(reported || linkReport(home) ? oneLine(describeDaemon(home)) : `It has not started yet. See ${log}.`);
}
