import { Failure, type Session, shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { preferAgentToType } from '../client/prefer-agent.ts';
import { findExisting, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { eventually } from '../lifetime.ts';
import { describeOutcome, statusOf } from '../sessions/words.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

/** A turn that takes longer to stop is reported as it stands. */
const STOP_DEADLINE_MS = 10_000;

function isBusy({ activity }: Session): boolean {
  return activity === 'working' || activity === 'waiting';
}

function endedTurn(before: Session, { lastTurn }: Session): Session['lastTurn'] {
  return lastTurn?.id === before.lastTurn?.id ? null : lastTurn;
}

function describeEffect(before: Session, after: Session): string {
  const [name, turn] = [shortId(after.id), endedTurn(before, after)];
  if (turn) return `The turn in ${name} ${describeOutcome(turn)}`;
  if (!after.supports.timeline)
    return `Asked ${name} to interrupt what it runs. \`farhand read ${name}\` shows its screen.`;
  if (isBusy(after)) return `No turn in ${name} has ended yet. Its status is: ${statusOf(after)}.`;
  return isBusy(before) ? `Interrupted ${name}.` : `Session ${name} was not in a turn.`;
}

export function interruptCommand(program: Command): void {
  program
    .command('interrupt')
    .description('interrupt the turn or the running command, and leave the session running')
    .argument('<target>', TARGET_HELP)
    .option('--json', 'print JSON')
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      const before = await findExisting(client, target, 'primary', { onBranch: preferAgentToType });
      const { id } = before;
      let after = await client.call('POST /v1/sessions/{id}/interrupt', { id });
      if (after.supports.timeline && (isBusy(before) || isBusy(after)))
        await eventually(STOP_DEADLINE_MS, async () => {
          after = await client.call('GET /v1/sessions/{id}', { id });
          return endedTurn(before, after) !== null;
        });
      const line = describeEffect(before, after);
      const goesOn = after.supports.timeline && isBusy(after) && !endedTurn(before, after);
      if (!goesOn || options.json) print(options, after, oneLine(line));
      if (goesOn) throw new Failure('busy', line);
    });
}
