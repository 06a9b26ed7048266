import { Failure } from '@farhand/protocol';
import type { Command } from 'commander';
import { openHome } from '../home.ts';
import { RUNTIME_DIR } from '../install.ts';
import type { SetUpOptions } from '../upgrade/set-up.ts';
import type { UpgradeOptions } from '../upgrade/upgrade.ts';

const DOWNGRADE = "install the server's build even if it is older than this one";

async function selfTest(): Promise<void> {
  const runner = await import('@farhand/runner');
  const { terminal } = await runner.selfTest(openHome(), RUNTIME_DIR);
  if (terminal) throw new Failure('unavailable', `Cannot open a PTY: ${terminal}`);
}

export function upgradeCommands(program: Command): void {
  program
    .command('upgrade')
    .description("install the server's build of Farhand and restart the runner; sessions keep running")
    .option('--downgrade', DOWNGRADE)
    .option('--json', 'print JSON')
    .action(async (options: UpgradeOptions) => (await import('../upgrade/upgrade.ts')).upgrade(openHome(), options));

  program
    .command('set-up', { hidden: true })
    .description("install this copy and pair the machine, for the console's line")
    .argument('<url>', "the server's address")
    .option('--token <token>', 'as for `login`')
    .option('--allow-http', 'as for `login`')
    .option('--name <name>', 'as for `login`')
    .option('--downgrade', DOWNGRADE)
    .action(async (url: string, options: SetUpOptions) =>
      (await import('../upgrade/set-up.ts')).setUp(openHome(), url, options),
    );

  program
    .command('next-steps', { hidden: true })
    .description('offer the steps that follow a login, for `set-up` on a machine that is paired')
    .action(async () => (await import('../service/next-steps.ts')).offerNextSteps(openHome()));

  // An older `farhand upgrade` asks this of a newer build, so it must keep its name.
  program.command('self-test', { hidden: true }).description('fail if this copy cannot run a session').action(selfTest);
}
