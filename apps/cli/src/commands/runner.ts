import { readPairing } from '@farhand/runner/state';
import type { Command } from 'commander';
import { shortId } from '../client/target.ts';
import { openHome } from '../home.ts';
import { stopRequested } from '../lifetime.ts';
import { type JsonOption, print, sessionCount, stillRunning, table } from '../terminal/print.ts';
import { runningUp } from '../up/record.ts';

async function run(): Promise<void> {
  const stopped = stopRequested();
  const { runDaemon } = await import('../daemon/run.ts');
  await runDaemon(openHome(), stopped);
}

async function status(options: JsonOption): Promise<void> {
  const { runnerStatus } = await import('@farhand/runner');
  const home = openHome();
  const pairing = readPairing(home);
  const found = await runnerStatus(home);
  const rows = found.sessions.map(({ id, engine, pid, cwd }) => [shortId(id), engine, String(pid), cwd]);
  const lines = [
    pairing
      ? `Paired with ${pairing.url} as ${pairing.name}.`
      : 'Not paired. Run `farhand up`, or `farhand login URL`.',
    found.daemonRunning ? 'The runner is running.' : 'The runner is stopped; `farhand runner` starts it.',
    rows.length ? table(['SESSION', 'ENGINE', 'PID', 'FOLDER'], rows) : stillRunning(0),
  ];
  print(options, { url: pairing?.url ?? null, runnerId: pairing?.runnerId ?? null, ...found }, lines.join('\n'));
}

async function stop(): Promise<void> {
  const [{ stopDaemon }, { runnerStatus }] = await Promise.all([
    import('../daemon/stop.ts'),
    import('@farhand/runner'),
  ]);
  const home = openHome();
  const outcome = (await stopDaemon(home)) ? 'The runner has stopped.' : 'The runner was not running.';
  console.log(`${outcome} ${stillRunning((await runnerStatus(home)).sessions.length)}`);
  if (await runningUp(home)) console.log('`farhand up` is still serving; `farhand runner` starts the runner again.');
}

async function endSessions(): Promise<void> {
  const { stopSessions } = await import('@farhand/runner');
  console.log(`Stopped ${sessionCount(await stopSessions(openHome()))}.`);
}

export function runnerCommand(program: Command): void {
  const runner = program
    .command('runner')
    .description("run this machine's daemon; stopping it leaves sessions running")
    .action(run);
  runner
    .command('status')
    .description('show the daemon and its sessions')
    .option('--json', 'print JSON')
    .action(status);
  runner.command('stop').description('stop the daemon, and leave sessions running').action(stop);
  runner.command('stop-sessions').description('end every session on this machine').action(endSessions);
}
