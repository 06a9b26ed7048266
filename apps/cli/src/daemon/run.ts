import { Failure } from '@farhand/protocol';
import { type LinkState, startRunner } from '@farhand/runner';
import { readPairing } from '@farhand/runner/state';
import { RUNTIME_DIR, VERSION } from '../install.ts';
import { logFile, openLog } from '../log.ts';
import { ownBuild } from '../package/build.ts';
import { withoutServerConnections } from '../server/connections.ts';
import { oneLine, stillRunning } from '../terminal/print.ts';
import { wantsKeepAwake } from './keep-awake.ts';
import { type LinkReport, reportLink } from './link-state.ts';

/** The report is saved again, in case the disk was full or the file has been damaged. */
const REPORT_INTERVAL_MS = 5000;

/** Runs the daemon until `stopped`, telling the terminal of each change in the link. */
export async function runDaemon(home: string, stopped: Promise<void>, asService: boolean): Promise<void> {
  const build = ownBuild();
  const file = logFile(home, 'runner');
  const log = openLog(file);
  let last = '';
  let latest: Omit<LinkReport, 'pid'> | undefined;
  function report(link: typeof latest): void {
    const isChanged = link !== latest;
    latest = link;
    try {
      if (link) reportLink(home, { ...link, build });
    } catch (err) {
      if (isChanged) log.warn({ err }, 'Cannot save the state of the link, so `runner status` may be behind.');
    }
  }
  function onState(link: LinkState): void {
    report(link);
    const line =
      link.state === 'online'
        ? `Online at ${readPairing(home)?.url}. Ctrl-C stops the runner; sessions keep running.`
        : `Offline: ${oneLine(link.reason).replace(/\.$/, '')}. Redialling; the log is ${file}.`;
    if (line !== last) console.log(line);
    last = line;
  }

  const keepAwake = wantsKeepAwake();
  const env = withoutServerConnections(home);
  const runner = await startRunner({
    home,
    env,
    runtimeDir: RUNTIME_DIR,
    version: VERSION,
    build,
    log,
    keepAwake,
    onState,
  });
  const repeat = setInterval(() => report(latest), REPORT_INTERVAL_MS);
  const outcome = await Promise.race([stopped, runner.failed]).finally(() => clearInterval(repeat));
  const { running } = await runner.stop();
  if (outcome instanceof Failure) {
    report({ state: 'revoked', reason: outcome.message });
    // A service manager would start a failed runner again, for ever.
    if (!asService) throw outcome;
    console.error(outcome.message);
  }
  console.log(`The runner has stopped. ${stillRunning(running)}`);
}
