import { countFiles, type Diff, type DiffQuery } from '@farhand/protocol';
import { type Command, Option } from 'commander';
import { caveatsOf, patchText, statText } from '../changes/diff-text.ts';
import { CHANGED_HELP, findChanged } from '../changes/find-changed.ts';
import { listTurns, pickTurn } from '../changes/find-turn.ts';
import { signedInClient } from '../client/client.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

type Options = JsonOption & { turn?: string | true; uncommitted?: boolean; stat?: boolean };

function describeEmpty({ uncommitted }: Diff, { turn, scope, path }: DiffQuery): string {
  if (path !== undefined)
    return oneLine(`No changes to ${path}. Name a file as the diff does, or a folder with a slash at its end.`);
  if (turn) return 'That turn changed no files.';
  const also = !scope && uncommitted > 0 && ` \`--uncommitted\` shows ${countFiles(uncommitted)} from before.`;
  return `No changes.${also || ''}`;
}

export function diffCommand(program: Command): void {
  program
    .command('diff')
    .description("print the changes in a session's folder")
    .argument('[target]', CHANGED_HELP)
    .argument('[path]', 'only this file, or this folder if it ends in a slash')
    .addOption(
      new Option('--turn [turn]', 'those of one turn, by its number or id (default: the last)').conflicts(
        'uncommitted',
      ),
    )
    .option('--uncommitted', 'those since the last commit')
    .option('--stat', 'list the files and their line counts')
    .option('--json', 'print JSON')
    .action(async (target: string | undefined, path: string | undefined, options: Options) => {
      const client = signedInClient(openHome());
      const session = await findChanged(client, target, {
        needsTurns: options.turn !== undefined,
        view: options.uncommitted ? 'uncommitted' : 'all',
      });
      const turn =
        options.turn === undefined ? undefined : pickTurn(session, await listTurns(client, session), options.turn).id;
      const query: DiffQuery = {
        turn,
        scope: options.uncommitted ? 'uncommitted' : undefined,
        path: path?.replace(/^\.\//, ''),
      };
      const read = (only: DiffQuery): Promise<Diff> =>
        client.call('GET /v1/sessions/{id}/diff', { id: session.id, query: only });
      const diff = await read(query);
      if (options.json) return print(options, diff, '');
      if (diff.files.length === 0) console.error(describeEmpty(diff, query));
      else if (options.stat) console.log(statText(diff));
      else {
        for (const listed of diff.files) {
          const whole = listed.omitted === 'folded' ? (await read({ ...query, path: listed.path })).files : [listed];
          for (const file of whole) console.log(patchText(file));
        }
      }
      for (const caveat of caveatsOf(diff)) console.error(caveat);
    });
}
