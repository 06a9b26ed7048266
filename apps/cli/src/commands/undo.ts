import { randomUUID } from 'node:crypto';
import {
  countFiles,
  describePrompt,
  Failure,
  Id,
  type RestorePlan,
  type RestoreTarget,
  type Session,
  shortId,
  someOf,
} from '@farhand/protocol';
import { type Command, Option } from 'commander';
import { CHANGED_HELP, findChanged } from '../changes/find-changed.ts';
import { listTurns, pickTurn } from '../changes/find-turn.ts';
import { type Client, signedInClient } from '../client/client.ts';
import { repeatIfCut } from '../client/outage.ts';
import { openHome } from '../home.ts';
import { agrees } from '../terminal/agrees.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

/** `what` says it in words, and `ifNothing` why it changes no files, should that be so. */
type Choice = { target: RestoreTarget; what: string; ifNothing?: string };
type Options = JsonOption & { turn?: string; since?: string; reverse?: string; yes?: boolean; dryRun?: boolean };

const ACTIONS = { change: 'put back', create: 'bring back', delete: 'delete' };

async function chooseTarget(client: Client, session: Session, options: Options): Promise<Choice> {
  if (options.reverse !== undefined) {
    const checkpoint = Id.safeParse(options.reverse.trim()).data;
    if (!checkpoint) throw new Failure('invalid_request', '--reverse takes the whole id that `farhand undo` printed.');
    return { target: { checkpoint }, what: 'Reversing that undo' };
  }
  const turn = pickTurn(session, await listTurns(client, session), options.since ?? options.turn);
  const { id, number, undone } = turn;
  const quoted = ` ("${oneLine(describePrompt(turn))}")`;
  if (options.since === undefined) {
    const ifNothing = undone ? `Turn ${number}${quoted} is undone already. Choose another with --turn.` : undefined;
    return { target: { turn: id }, what: `Undoing turn ${number}${quoted}`, ifNothing };
  }
  return { target: { beforeTurn: id }, what: `Undoing all since the start of turn ${number}${quoted}` };
}

function describePlan({ what, ifNothing }: Choice, { files, unlisted, leftAlone, warnings }: RestorePlan): string {
  const lines = files.map(({ path, action, changedSince }) => {
    return `  ${(ACTIONS[action] ?? action).padEnd(10)}  ${oneLine(path)}${changedSince ? '  (changed since, and that goes too)' : ''}`;
  });
  return [
    files.length > 0 ? `${what} will:` : (ifNothing ?? `${what} would change no files.`),
    ...lines,
    ...(unlisted > 0 ? [`  and change ${countFiles(unlisted)} more`] : []),
    ...(leftAlone.length > 0 ? [oneLine(`Not in checkpoints, and so left alone: ${someOf(leftAlone)}.`)] : []),
    ...warnings.map((warning) => oneLine(`Warning: ${warning}`)),
  ].join('\n');
}

/** A script goes on without being asked, unless that would take someone else's work along. */
async function requireConsent({ files }: RestorePlan): Promise<void> {
  const others = files.filter(({ changedSince }) => changedSince).map(({ path }) => path);
  if (process.stdin.isTTY) {
    if (!(await agrees('Go on? [Y/n] '))) throw new Failure('conflict', 'Nothing was changed.');
  } else if (others.length > 0)
    throw new Failure('conflict', `Nothing was changed. ${someOf(others)} changed since. Add --yes to undo that too.`);
}

export function undoCommand(program: Command): void {
  program
    .command('undo')
    .description("put back the files that a session's last turn changed")
    .argument('[target]', CHANGED_HELP)
    .addOption(new Option('--turn <turn>', 'another turn, by its number or id').conflicts(['since', 'reverse']))
    .addOption(new Option('--since <turn>', 'that turn and all that came after it').conflicts('reverse'))
    .option('--reverse <id>', 'reverse an earlier undo')
    .option('-n, --dry-run', 'only say what it would change')
    .option('-y, --yes', 'do not ask')
    .option('--json', 'print JSON')
    .action(async (name: string | undefined, options: Options) => {
      const client = signedInClient(openHome());
      const session = await findChanged(client, name, { needsTurns: options.reverse === undefined });
      const { id } = session;
      const choice = await chooseTarget(client, session, options);
      const { target } = choice;
      const plan = await client.call('POST /v1/sessions/{id}/restore/plan', { id, body: target });
      if (options.dryRun || plan.files.length === 0) return print(options, plan, describePlan(choice, plan));
      (options.json ? console.error : console.log)(describePlan(choice, plan));
      if (!options.yes) await requireConsent(plan);
      const body = { ...target, id: randomUUID(), shown: plan.version };
      const restored = await repeatIfCut(() => client.call('POST /v1/sessions/{id}/restore', { id, body }));
      print(options, restored, `Done. To reverse it: farhand undo ${shortId(id)} --reverse ${restored.undo}`);
    });
}
