import { realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '@farhand/protocol';
import { listRepos, owningRepo } from '@farhand/runner';
import { daemonPid, ifPresent } from '@farhand/runner/state';
import { addOrMoveRepo } from '../repos/add-or-move.ts';
import { repoRootFor } from '../run/repo-around.ts';
import { agrees } from '../terminal/agrees.ts';
import { oneLine } from '../terminal/print.ts';
import { installRunner } from './install-runner.ts';

const DISCARD_MS = 100;

/** An Enter that was pressed while the login waited is no answer. */
async function discardTyped(): Promise<void> {
  process.stdin.setRawMode(true).resume();
  await sleep(DISCARD_MS);
  process.stdin.setRawMode(false).pause();
}

/** The project that the person is in, unless it is a repo already. A folder that holds their home is no project. */
function folderToOffer(home: string): string | undefined {
  const here = ifPresent(() => process.cwd());
  if (!here || owningRepo(home, here)) return undefined;
  const folder = repoRootFor(home, here);
  const toHome = relative(folder, ifPresent(() => realpathSync(homedir())) ?? homedir());
  return /^\.\.(\/|$)/.test(toHome) ? folder : undefined;
}

/** The login has succeeded, whatever comes of a step. */
async function offer(question: string, step: () => unknown): Promise<'declined' | 'done' | 'failed'> {
  if (!(await agrees(`${question} [Y/n] `))) return 'declined';
  try {
    await step();
    return 'done';
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(oneLine(error.message));
    return 'failed';
  }
}

function nameStepsLeft(home: string, mayInstall: boolean): void {
  if (listRepos(home).length === 0) console.log('To add a folder to work in, run `farhand repo add PATH`.');
  const service = mayInstall ? ', or `farhand runner install` for the background' : '';
  if (!daemonPid(home)) console.log(`To go online, run \`farhand runner\` in a terminal${service}.`);
}

/** Asks about each step that follows a login, if there is a terminal, and names those that are left. */
export async function offerNextSteps(home: string): Promise<void> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return nameStepsLeft(home, true);
  await discardTyped();
  const path = folderToOffer(home);
  if (path) {
    await offer(`Add ${oneLine(path)} as a repo, so that sessions can start there?`, async () => {
      const { name, moved } = await addOrMoveRepo(home, { path });
      if (!moved) console.log(oneLine(`Added ${name}.`));
    });
  }
  const service = daemonPid(home)
    ? 'done'
    : await offer('Run Farhand in the background, now and at each login?', () => installRunner(home));
  nameStepsLeft(home, service !== 'failed');
}
