import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, type Me } from '@farhand/protocol';
import { listRepos } from '@farhand/runner';
import { daemonPid, readPairing } from '@farhand/runner/state';
import { refusePlainHttp, serverUrl } from '../client/address.ts';
import { Client } from '../client/client.ts';
import { whoIs } from '../client/pair.ts';
import { runnerInUse } from '../daemon/in-use.ts';
import { PACKAGE_ROOT } from '../install.ts';
import { COMMAND_FILE } from '../package/contents.ts';
import { runningUp } from '../server/up-record.ts';
import { serviceOf } from '../service/installed.ts';
import { oneLine } from '../terminal/print.ts';
import { choosePlace, linkCommand, pathAdvice } from './places.ts';
import { describeOutcome, replaceCopy } from './replace.ts';
import { withWorkplace } from './workplace.ts';

export type SetUpOptions = { allowHttp?: boolean; downgrade?: boolean; name?: string; token?: string };

/** Whom this machine works for on that server, if it is paired with it. It fails if its runner serves another. */
async function pairedAs(home: string, url: string): Promise<Me | undefined> {
  if (await runningUp(home)) {
    const remedy = 'Paste the line on another one, or stop `farhand up` first.';
    throw new Failure('conflict', `This machine runs \`farhand up\`, and is paired with that already. ${remedy}`);
  }
  const pairing = readPairing(home);
  if (pairing?.url === url) return whoIs(new Client(pairing));
  if (pairing && daemonPid(home)) throw runnerInUse(pairing.url);
  return undefined;
}

/** The rest of the line that the console gives. This copy has just been downloaded: it installs itself, and pairs. */
export async function setUp(home: string, address: string, options: SetUpOptions): Promise<void> {
  const url = serverUrl(address);
  if (!options.allowHttp) refusePlainHttp(url);
  const me = await pairedAs(home, url);
  const place = choosePlace();
  const outcome = await withWorkplace(place.root, (workplace) => {
    cpSync(PACKAGE_ROOT, workplace.next, { recursive: true });
    return replaceCopy(home, workplace, options.downgrade);
  });
  linkCommand(place);

  // A service notes where its copy is, so the installed one must do the rest.
  const runInstalled = (...args: string[]): void => {
    const { status } = spawnSync(process.execPath, [join(place.root, COMMAND_FILE), ...args], { stdio: 'inherit' });
    process.exitCode ||= status ?? 1;
  };
  const movesService = outcome.runner === 'elsewhere' && serviceOf(home).isInstalled;
  console.log(oneLine(describeOutcome(movesService ? { ...outcome, runner: 'current' } : outcome, place.root)));
  if (me && options.token === undefined) {
    const other = `To pair it with another account or org, run \`farhand login ${url}\`.`;
    console.log(oneLine(`This machine is still paired with ${me.org.name}, as ${me.user.email}. ${other}`));
    if (outcome.runner === 'stopped' || listRepos(home).length === 0) runInstalled('next-steps');
  } else {
    const named = (['name', 'token'] as const).flatMap((key) => (key in options ? `--${key}=${options[key]}` : []));
    runInstalled('login', url, ...(options.allowHttp ? ['--allow-http'] : []), ...named);
  }
  if (movesService && !process.exitCode) runInstalled('runner', 'install');
  const advice = pathAdvice(place);
  if (advice) console.log(`\n${advice}`);
}
