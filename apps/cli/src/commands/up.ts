import { type Command, Option } from 'commander';
import { openHome } from '../home.ts';
import type { UpOptions } from '../up/up.ts';

export function upCommand(program: Command): void {
  program
    .command('up')
    .description('run the server, the console and a runner on this machine')
    .argument('[path]', 'a folder to offer as a repo', '.')
    .option('--public-url <url>', 'the address at which other devices reach it; remembered until it is given as none')
    .option(
      '--preview-url <url>',
      'where they open previews: https://HOST:8443 or https://*.DOMAIN; remembered likewise',
    )
    .option('--install', 'run in the background, now and at each login')
    .option('--no-open', 'do not open the browser')
    .addOption(new Option('--service').hideHelp())
    .action(async (path: string, options: UpOptions) => {
      const { up } = await import('../up/up.ts');
      await up(openHome(), path, options);
    });
}
