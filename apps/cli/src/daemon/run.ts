import { Failure } from '@farhand/protocol';
import { type LinkState, startRunner } from '@farhand/runner';
import { readPairing } from '@farhand/runner/state';
import { RUNTIME_DIR, VERSION } from '../install.ts';
import { logFile, openLog } from '../log.ts';
import { oneLine, stillRunning } from '../terminal/print.ts';

/** Runs the daemon until `stopped`, telling the terminal of each change in the link. */
export async function runDaemon(home: string, stopped: Promise<void>): Promise<void> {
  const file = logFile(home, 'runner');
  const log = openLog(file);
  let last = '';
  function onState(link: LinkState): void {
    const line =
      link.state === 'online'
        ? `Online at ${readPairing(home)?.url}. Ctrl-C stops the runner; sessions keep running.`
        : `Offline: ${oneLine(link.reason).replace(/\.$/, '')}. Redialling; the log is ${file}.`;
    if (line !== last) console.log(line);
    last = line;
  }

  const runner = await startRunner({ home, runtimeDir: RUNTIME_DIR, version: VERSION, log, onState });
  const outcome = await Promise.race([stopped, runner.failed]);
  const { running } = await runner.stop();
  if (outcome instanceof Failure) throw outcome;
  console.log(`The runner has stopped. ${stillRunning(running)}`);
}
