import { randomUUID } from 'node:crypto';
import { rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import open from 'open';
import type { Logger } from 'pino';
import type { Client } from '../client/client.ts';

/** Long enough for a browser that starts cold. */
const PAGE_LIFETIME_MS = 60_000;

type Surroundings = { env: NodeJS.ProcessEnv; platform: NodeJS.Platform; isTerminal: boolean };

/** Whether a person sits at this machine's own screen, and has not asked to be left alone. */
export function hasBrowser({ env, platform, isTerminal }: Surroundings): boolean {
  if (!isTerminal || env.CI || env.BROWSER?.trim().toLowerCase() === 'none') return false;
  // WSL's browser is a Windows program, to which a path here means nothing.
  if (env.SSH_CONNECTION || env.SSH_CLIENT || env.SSH_TTY || env.WSL_DISTRO_NAME) return false;
  return platform === 'darwin' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

function redirectPage(url: string): string {
  const address = url.replace(/[&"<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const redirect = `<meta http-equiv="refresh" content="0;url=${address}">`;
  return `<!doctype html><meta charset="utf-8">${redirect}<title>Farhand</title><a href="${address}">Open Farhand</a>\n`;
}

/**
 * Signs the browser in with a link of its own, so that the printed one still works. Every user can read a program's
 * arguments, so the link goes in a private page that redirects. That lies in the person's home itself, since a browser
 * from a snap can read neither hidden folders nor /tmp.
 */
export async function openBrowser(client: Client, log: Logger): Promise<void> {
  const page = join(homedir(), `farhand-sign-in-${randomUUID().slice(0, 8)}.html`);
  const remove = (): void => rmSync(page, { force: true });
  function giveUp(err: unknown): void {
    log.warn({ err }, 'the browser did not open');
    console.log('No browser could be opened. Use the link above.');
  }
  try {
    writeFileSync(page, redirectPage((await client.call('POST /v1/sign-in-links')).url), { mode: 0o600, flag: 'wx' });
    process.once('exit', remove);
    setTimeout(remove, PAGE_LIFETIME_MS).unref();
    (await open(page)).on('error', giveUp).on('exit', (code) => code && giveUp(new Error(`exit code ${code}`)));
  } catch (error) {
    giveUp(error);
  }
}
