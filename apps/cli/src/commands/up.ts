import type { Command } from 'commander';
import { openHome } from '../home.ts';

export function upCommand(program: Command): void {
  program
    .command('up')
    .description('run the server, the console and a runner on this machine')
    .argument('[path]', 'a folder to offer as a repo', '.')
    .action(async (path: string) => {
      const { up } = await import('../up/up.ts');
      await up(openHome(), path);
    });
}
