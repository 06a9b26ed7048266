import type { Command } from 'commander';
import { signedInClient } from '../client/client.ts';
import { preferRunningAgent } from '../client/prefer-agent.ts';
import { findTarget, TARGET_HELP } from '../client/target.ts';
import { printToolResult } from '../client/tool-result.ts';
import { openHome } from '../home.ts';
import { type JsonOption, plainText, print } from '../terminal/print.ts';

export function readCommand(program: Command): void {
  program
    .command('read')
    .description("print a session's screen or conversation, opening one if the repo has none")
    .argument('<target>', TARGET_HELP)
    .option('--json', 'print JSON')
    .action(async (target: string, options: JsonOption) => {
      const client = signedInClient(openHome());
      const { session, repo } = await findTarget(client, target, preferRunningAgent);
      if (!session)
        return printToolResult(await client.call('POST /v1/tools/read_terminal', { body: { repo } }), options);

      const screen = await client.call('GET /v1/sessions/{id}/screen', { id: session.id });
      if (!screen.live && session.state === 'starting' && !options.json)
        console.error('The session is still starting.');
      else if (!screen.live && !options.json) {
        const what = session.supports.terminal ? 'screen' : 'copy of the conversation';
        const age = screen.capturedAt ? `this ${what} was saved at ${screen.capturedAt}` : `no ${what} was saved`;
        console.error(`Not live: ${age}.`);
      }
      print(options, screen, plainText(screen.text));
    });
}
