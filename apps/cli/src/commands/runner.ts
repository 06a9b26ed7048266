import { shortId } from '@farhand/protocol';
import { readPairing } from '@farhand/runner/state';
import { type Command, Option } from 'commander';
import { describeDaemon, linkReport } from '../daemon/link-state.ts';
import { openHome } from '../home.ts';
import { stopRequested } from '../lifetime.ts';
import { runningUp } from '../server/up-record.ts';
import { serviceOf } from '../service/installed.ts';
import { type JsonOption, oneLine, print, sessionCount, stillRunning, table } from '../terminal/print.ts';

async function run(options: { service?: boolean }): Promise<void> {
  const stopped = stopRequested();
  const { runDaemon } = await import('../daemon/run.ts');
  await runDaemon(openHome(), stopped, options.service === true);
}

async function status(options: JsonOption): Promise<void> {
  const [{ runnerStatus }, { stateProblems }] = await Promise.all([
    import('@farhand/runner'),
    import('../doctor/state.ts'),
  ]);
  const home = openHome();
  const pairing = readPairing(home);
  const found = await runnerStatus(home);
  const problems = stateProblems(home, found);
  const { isInstalled, file } = serviceOf(home);
  const service = isInstalled ? file : null;
  const rows = found.sessions.map(({ id, engine, pid, cwd }) => [shortId(id), engine, String(pid), cwd]);
  const lines = [
    pairing
      ? `Paired with ${pairing.url} as ${pairing.name}.`
      : 'Not paired. Run `farhand up`, or `farhand login URL`.',
    oneLine(describeDaemon(home)),
    service ? `It is installed as a service, in ${service}.` : 'It is not installed as a service.',
    rows.length ? table(['SESSION', 'ENGINE', 'PID', 'FOLDER'], rows) : stillRunning(0),
    ...problems.map((problem) => oneLine(`${problem.detail} ${'fix' in problem ? problem.fix : ''}`)),
  ];
  const link = linkReport(home)?.state ?? null;
  print(
    options,
    { url: pairing?.url ?? null, runnerId: pairing?.runnerId ?? null, link, service, ...found, problems },
    lines.join('\n'),
  );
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

async function install(): Promise<void> {
  const { installRunner } = await import('../service/install-runner.ts');
  await installRunner(openHome());
}

async function uninstall(): Promise<void> {
  const { runnerStatus } = await import('@farhand/runner');
  const home = openHome();
  const outcome = serviceOf(home).uninstall() ? 'The service is stopped and removed.' : 'No service was installed.';
  console.log(`${outcome} ${stillRunning((await runnerStatus(home)).sessions.length)}`);
}

async function endSessions(): Promise<void> {
  const { stopSessions } = await import('@farhand/runner');
  console.log(`Stopped ${sessionCount(await stopSessions(openHome()))}.`);
}

export function runnerCommand(program: Command): void {
  const runner = program
    .command('runner')
    .description("run this machine's daemon; stopping it leaves sessions running")
    .addOption(new Option('--service').hideHelp())
    .action(run);
  runner.command('install').description('run the daemon in the background, now and at each login').action(install);
  runner
    .command('uninstall')
    .description('stop and remove that service, or the one of `up --install`')
    .action(uninstall);
  runner
    .command('status')
    .description('show the daemon and its sessions')
    .option('--json', 'print JSON')
    .action(status);
  runner.command('stop').description('stop the daemon, and leave sessions running').action(stop);
  runner.command('stop-sessions').description('end every session on this machine').action(endSessions);
}
