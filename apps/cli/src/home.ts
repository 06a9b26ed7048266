import { accessSync, constants, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { Failure } from '@farhand/protocol';
import { defaultHome } from '@farhand/runner/state';

/** The folder that holds all state, made if need be. */
export function openHome(): string {
  const given = process.env.FARHAND_HOME?.trim().replace(/^~(?=$|\/)/, () => homedir());
  const home = resolve(given || defaultHome());
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK);
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    const message = `Cannot keep state in ${home} (${code}). Set FARHAND_HOME to a folder that you can write to.`;
    throw new Failure('invalid_request', message, { cause });
  }
  return home;
}
