import { Failure } from '@farhand/protocol';
import { addRepo, type LocalRepo, runnerStatus } from '@farhand/runner';
import type { Logger } from 'pino';
import type { Client } from '../client/client.ts';
import { stopRequested } from '../lifetime.ts';
import { logFile, openLog } from '../log.ts';
import { whileServing } from '../server/serve.ts';
import { stillRunning } from '../terminal/print.ts';
import { printBanner, repoOnline } from './banner.ts';
import { forkDaemon } from './child-daemon.ts';
import { enrol, refuseForeignPairing } from './enrol.ts';
import { runningUp } from './record.ts';

type Start = { home: string; repo: LocalRepo; log: Logger; stopped: Promise<void> };

async function joinRunning(client: Client, home: string, repo: LocalRepo): Promise<void> {
  const { daemonRunning, sessions } = await runnerStatus(home);
  const online = daemonRunning && (await repoOnline(client, home, repo));
  const headline = 'Farhand is already running, and now has this folder.';
  await printBanner(client, { headline, home, repo, online, running: sessions.length });
}

async function runUntilStopped(client: Client, { home, repo, log, stopped }: Start): Promise<void> {
  const daemon = (await runnerStatus(home)).daemonRunning ? undefined : forkDaemon(home, log);
  const daemonEnded = daemon?.ended.then((why) => ({ why })) ?? stopped;
  try {
    const online = await Promise.race([repoOnline(client, home, repo), daemonEnded, stopped]);
    if (online === undefined) return;
    if (online !== true) {
      const why = (online ? online.why : undefined) ?? `See ${logFile(home, 'runner')}.`;
      throw new Failure('runner_offline', `The runner did not come online. ${why}`);
    }
    const headline = 'Farhand is running. Ctrl-C stops it; sessions keep running.';
    await printBanner(client, { headline, home, repo, online, running: (await runnerStatus(home)).sessions.length });

    const ended = await Promise.race([stopped, daemonEnded]);
    if (!ended) return;
    const cause = ['The runner has stopped.', ended.why].filter(Boolean).join(' ');
    console.log(`${cause} The server and the sessions go on; \`farhand runner\` starts it again.`);
    await stopped;
  } finally {
    await daemon?.stop();
  }
}

export async function up(home: string, path: string): Promise<void> {
  refuseForeignPairing(home);
  const repo = addRepo(home, { path });
  const running = await runningUp(home);
  if (running) return joinRunning(running, home, repo);

  const start = { home, repo, log: openLog(logFile(home, 'server')), stopped: stopRequested() };
  await whileServing(start, async (serving) => runUntilStopped(await enrol(home, serving), start));
  console.log(`\nFarhand has stopped. ${stillRunning((await runnerStatus(home)).sessions.length)}`);
}
