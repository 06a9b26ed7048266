import { setTimeout as sleep } from 'node:timers/promises';
import { DeviceLogin, DeviceToken, Failure } from '@farhand/protocol';
import { oneLine } from '../terminal/print.ts';
import { Client } from './client.ts';

/** Shows a code, and waits for a signed-in member to confirm it in their browser. */
export async function tokenFromBrowser(url: string, name: string): Promise<string> {
  const client = new Client({ url, token: '' });
  const login = await client.post('/v1/device-logins', DeviceLogin, { name });
  console.error(
    `Open ${oneLine(login.url)}\nand confirm that it shows the code ${oneLine(login.userCode)}. Waiting...`,
  );

  // By this machine's clock the code may already have expired, so the server judges that while it can.
  for (;;) {
    await sleep(Math.max(1, login.intervalSeconds) * 1000);
    try {
      const { token } = await client.post('/v1/device-logins/token', DeviceToken, {
        deviceCode: login.deviceCode,
      });
      if (token) return token;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code === 'unauthorized') {
        throw new Failure(error.code, 'The code was denied, or has expired. Run `farhand login` again for a new one.');
      }
      const isPassing = error.code === 'unavailable' || error.code === 'rate_limited';
      if (!isPassing || Date.now() > Date.parse(login.expiresAt)) throw error;
    }
  }
}
