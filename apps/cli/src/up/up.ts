import { Failure } from '@farhand/protocol';
import { type LocalRepo, runnerStatus } from '@farhand/runner';
import { daemonPid } from '@farhand/runner/state';
import type { Logger } from 'pino';
import type { Client } from '../client/client.ts';
import { eventually, stopRequested } from '../lifetime.ts';
import { logFile, openLog } from '../log.ts';
import { addOrMoveRepo } from '../repos/add-or-move.ts';
import { whileServing } from '../server/serve.ts';
import { readUpRecord, runningUp } from '../server/up-record.ts';
import { installService } from '../service/install.ts';
import { serviceOf } from '../service/installed.ts';
import { stillRunning } from '../terminal/print.ts';
import { Steps } from '../terminal/steps.ts';
import { type Addresses, settleAddresses } from './addresses.ts';
import { printBanner, repoOnline } from './banner.ts';
import { type ChildDaemon, forkDaemon } from './child-daemon.ts';
import { enrol, refuseForeignPairing } from './enrol.ts';
import { hasBrowser, openBrowser } from './open-browser.ts';
import { supervise } from './supervise.ts';

/** A first start makes a database. */
const SERVICE_DEADLINE_MS = 60_000;

export type UpOptions = Addresses & { install?: boolean; service?: boolean; open?: boolean };
/** A service has no `repo`: it adds none, and prints no sign-in link into its manager's log. */
type Start = { home: string; repo?: LocalRepo; log: Logger; stopped: Promise<void>; steps?: Steps; opens: boolean };

async function joinRunning(client: Client, home: string, repo: LocalRepo, headline: string): Promise<void> {
  const { daemonRunning, sessions } = await runnerStatus(home);
  const online = daemonRunning && (await repoOnline(client, home, repo));
  await printBanner(client, { headline, home, repo, online, running: sessions.length });
}

async function announce(client: Client, start: Start, daemon?: ChildDaemon): Promise<void> {
  const { home, repo, stopped, steps } = start;
  if (!repo) return;
  const daemonEnded = daemon?.ended.then((why) => ({ why })) ?? stopped;
  const online = await Promise.race([repoOnline(client, home, repo), daemonEnded, stopped]);
  if (online === undefined) return steps?.end('stopped');
  if (online !== true) {
    const why = (online ? online.why : undefined) ?? `See ${logFile(home, 'runner')}.`;
    throw new Failure('runner_offline', `The runner did not come online. ${why}`);
  }
  steps?.end();
  const headline = 'Farhand is running. Ctrl-C stops it; sessions keep running.';
  await printBanner(client, { headline, home, repo, online, running: (await runnerStatus(home)).sessions.length });
  if (start.opens) await openBrowser(client, start.log);
}

async function runUntilStopped(client: Client, start: Start): Promise<void> {
  const { home, log, stopped } = start;
  start.steps?.begin('Runner');
  const daemon = daemonPid(home) ? undefined : forkDaemon(home, log);
  try {
    await announce(client, start, daemon);
    if (daemon) await supervise(daemon, home, log, stopped);
    await stopped;
  } finally {
    await daemon?.stop();
  }
}

async function install(home: string, repo: LocalRepo): Promise<void> {
  if ((await runningUp(home)) && !serviceOf(home).isInstalled) {
    throw new Failure('conflict', '`farhand up` is running in a terminal. Stop it with Ctrl-C, then install.');
  }
  const { notes, log } = await installService(home, 'up');
  console.log(notes.join('\n'));
  await eventually(SERVICE_DEADLINE_MS, async () => Boolean(daemonPid(home) && (await runningUp(home))));
  const client = await runningUp(home);
  if (!client) throw new Failure('unavailable', `The service is installed, but did not start. See ${log}.`);
  await joinRunning(client, home, repo, 'Farhand is running in the background.');
}

export async function up(home: string, path: string, options: UpOptions): Promise<void> {
  refuseForeignPairing(home);
  const repo = options.service ? undefined : await addOrMoveRepo(home, { path });
  const { publicUrl, previewUrl } = settleAddresses(home, options);
  if (repo && options.install) return install(home, repo);
  const running = await runningUp(home);
  if (repo && running) {
    await joinRunning(running, home, repo, 'Farhand is already running, and now has this folder.');
    const isNew =
      (options.previewUrl !== undefined && readUpRecord(home)?.previewUrl !== previewUrl) ||
      (options.publicUrl !== undefined && (await running.call('GET /v1/me')).publicUrl !== (publicUrl ?? running.url));
    if (!isNew) return;
    const restart = serviceOf(home).isInstalled ? 'run `farhand up --install`' : 'stop `farhand up` and start it again';
    const saved = [options.publicUrl && (publicUrl ?? 'none'), options.previewUrl && (previewUrl ?? 'none')];
    console.log(
      `The new address is saved: ${saved.filter(Boolean).join(', ')}. To use it, ${restart}; sessions keep running.`,
    );
    return;
  }

  const env = { FARHAND_PUBLIC_URL: publicUrl, FARHAND_PREVIEW_URL: previewUrl };
  const steps = repo && new Steps(process.stdout);
  const isTerminal = process.stdin.isTTY && process.stdout.isTTY;
  const opens = options.open !== false && hasBrowser({ env: process.env, platform: process.platform, isTerminal });
  const start = { home, repo, env, steps, opens, log: openLog(logFile(home, 'server')), stopped: stopRequested() };
  await whileServing(start, async (serving) => runUntilStopped(await enrol(home, serving, previewUrl), start)).finally(
    () => steps?.end('failed'),
  );
  console.log(`\nFarhand has stopped. ${stillRunning((await runnerStatus(home)).sessions.length)}`);
}
