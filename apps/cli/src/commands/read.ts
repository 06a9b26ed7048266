import { Screen } from '@farhand/protocol';
import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { findSession, runTool, TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import { type JsonOption, print } from '../terminal/print.ts';

export function readCommand(program: Command): void {
  program
    .command('read')
    .description("print a session's screen, opening one if the repo has none")
    .argument('<target>', TARGET_HELP)
    .option('--json', 'print JSON')
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      const session = await findSession(client, target);
      if (!session) return runTool(client, 'read_terminal', { repo: target }, options);

      const screen = await client.get(`/v1/sessions/${session.id}/screen`, Screen);
      if (!screen.live && !options.json) {
        const age = screen.capturedAt ? `this screen was saved at ${screen.capturedAt}` : 'no screen was saved';
        console.error(`Not live: ${age}.`);
      }
      print(options, screen, screen.text);
    });
}
