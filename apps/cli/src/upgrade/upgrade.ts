import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, installLine } from '@farhand/protocol';
import { readPairing } from '@farhand/runner/state';
import { PACKAGE_ROOT } from '../install.ts';
import { readUpRecord } from '../server/up-record.ts';
import { serviceOf } from '../service/installed.ts';
import { type JsonOption, oneLine, print } from '../terminal/print.ts';
import { downloadPackage } from './download.ts';
import { canReplace, isInstalledCopy } from './places.ts';
import { describeOutcome, replaceCopy } from './replace.ts';
import { withWorkplace } from './workplace.ts';

export type UpgradeOptions = JsonOption & { downgrade?: boolean };

function requireReplaceable(home: string, url: string): void {
  const ownCopy = `To install a copy of your own, run: ${installLine(url)}`;
  if (!isInstalledCopy(PACKAGE_ROOT)) {
    const restart = serviceOf(home).isInstalled ? 'run `farhand runner install`' : 'start `farhand runner` again';
    const cause = existsSync(join(PACKAGE_ROOT, 'apps/cli/src'))
      ? `This Farhand runs from the checkout ${PACKAGE_ROOT}. There, run \`git pull\` and \`npm ci\`, and then ${restart}.`
      : `This Farhand, in ${PACKAGE_ROOT}, was not installed as a package.`;
    throw new Failure('conflict', `${cause} ${ownCopy}`);
  }
  if (!canReplace(PACKAGE_ROOT))
    throw new Failure('forbidden', `You may not write to ${PACKAGE_ROOT}, so nothing has changed. ${ownCopy}`);
}

export async function upgrade(home: string, options: UpgradeOptions): Promise<void> {
  const pairing = readPairing(home);
  if (!pairing) throw new Failure('runner_never_paired', 'This machine is not paired. Run `farhand login URL` first.');
  if (pairing.runnerId === readUpRecord(home)?.runnerId) {
    const restart = serviceOf(home).isInstalled ? 'run `farhand up --install`' : 'start `farhand up` again';
    const remedy = `Install the new version, or in a checkout run \`git pull\` and \`npm ci\`, and then ${restart}.`;
    throw new Failure('conflict', `This machine is the server, so it has no other version to take. ${remedy}`);
  }
  requireReplaceable(home, pairing.url);

  const outcome = await withWorkplace(PACKAGE_ROOT, async (place) => {
    if (!options.json) console.error(oneLine(`Downloading from ${pairing.url}...`));
    await downloadPackage(pairing.url, place.next, place.interrupted);
    return replaceCopy(home, place, options.downgrade);
  });
  const stopped = outcome.runner === 'stopped' ? ' The runner is stopped; `farhand runner install` starts it.' : '';
  const { build, installed, runner } = outcome;
  const summary = { version: build.version, build: build.id, installed, runner };
  print(options, summary, oneLine(describeOutcome(outcome, PACKAGE_ROOT) + stopped));
}
