import { Failure, typedPort } from '@farhand/protocol';
import type { Command } from 'commander';
import { TARGET_HELP } from '../client/target.ts';
import { openHome } from '../home.ts';
import type { JsonOption } from '../terminal/print.ts';

const MAX_PORT = 65_535;

function parsePort(typed: string, lowest: number): number {
  const port = typedPort(typed);
  if (port >= lowest && port <= MAX_PORT) return port;
  throw new Failure('invalid_request', `"${typed}" is no port. Give a number from ${lowest} to ${MAX_PORT}.`);
}

export function forwardCommand(program: Command): void {
  program
    .command('forward')
    .description("bring one of a workspace's ports to this machine's loopback, until Ctrl-C")
    .argument('<target>', TARGET_HELP)
    .argument('<port>', "a port that a process of the workspace listens on, or that its repo's --ports lists")
    .option('--local <port>', 'the port to listen on here, or 0 for any (default: the same)')
    .option('--json', 'print JSON')
    .action(async (target: string, typed: string, { local, json }: JsonOption & { local?: string }) => {
      const port = parsePort(typed, 1);
      const localPort = local === undefined ? port : parsePort(local, 0);
      const { forward } = await import('../forward/forward.ts');
      await forward(openHome(), { target, port, localPort, json });
    });
}
