import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, type LoggedIn, type MachineLogin } from '@farhand/protocol';

import { oneLine } from '../terminal/print.ts';
import { Client } from './client.ts';

/** Shows a code, and waits for a signed-in member to confirm it in their browser. */
export async function logInByBrowser(url: string, machine: MachineLogin): Promise<LoggedIn> {
  const client = new Client({ url, token: '' });
  const login = await client.call('POST /v1/device-logins', { body: { name: machine.name } });
  console.error(`Open ${oneLine(login.url)}\nand enter the code ${oneLine(login.userCode)}. Waiting...`);

  let lastFailure: Failure | undefined;
  // By this machine's clock the code may already have expired, so the server judges that while it can.
  for (;;) {
    await sleep(Math.max(1, login.intervalSeconds) * 1000);
    try {
      const body = { deviceCode: login.deviceCode, machine };
      const collected = await client.call('POST /v1/device-logins/token', { body });
      // With a `machine`, the token comes with the rest of a login.
      if (collected.token !== null) return collected as LoggedIn;
      lastFailure = undefined;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code === 'unauthorized') {
        // A full quota looks like a temporary failure, but it uses the code up. Report that cause.
        if (lastFailure?.code === 'rate_limited') throw lastFailure;
        throw new Failure(error.code, 'The code was denied, or has expired. Run `farhand login` again for a new one.');
      }
      const isTemporary = error.code === 'unavailable' || error.code === 'rate_limited';
      if (!isTemporary || Date.now() > Date.parse(login.expiresAt)) throw error;
      lastFailure = error;
    }
  }
}
