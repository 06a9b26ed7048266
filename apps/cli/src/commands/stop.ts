import { shortId } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { findExisting, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';

export function stopCommand(program: Command): void {
  program
    .command('stop')
    .description('end a session, and what it started')
    .argument('<target>', TARGET_HELP)
    .option('--json', 'print JSON')
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      // Stopping cannot be undone, so a repo stands for a session only when it has just the one.
      const { id } = await findExisting(client, target, 'only');
      const session = await client.call('POST /v1/sessions/{id}/stop', { id });
      print(options, session, oneLine(`Session ${shortId(id)} in ${session.repoName} has ended.`));
    });
}
