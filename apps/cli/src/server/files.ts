import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';
import { createFile } from '@farhand/runner/state';

const MIN_SECRET_LENGTH = 16;

/** Everything that the server keeps is one of these entries under `<home>/server`. */
export function serverPath(home: string, entry: 'postgres' | 'public-url' | 'secret' | 'up.json'): string {
  return join(home, 'server', entry);
}

/** FARHAND_SECRET, or the one that this home made on its first start. */
export function serverSecret(home: string): string {
  const given = process.env.FARHAND_SECRET?.trim();
  const file = serverPath(home, 'secret');
  if (!given) createFile(file, randomBytes(32).toString('base64url'));
  const secret = given || readFileSync(file, 'utf8').trim();
  if (secret.length < MIN_SECRET_LENGTH) {
    const cause = `${given ? 'FARHAND_SECRET' : file} is shorter than ${MIN_SECRET_LENGTH} characters.`;
    throw new Failure('invalid_request', `${cause} Make one with \`openssl rand -hex 32\`.`);
  }
  return secret;
}

export function givenDatabaseUrl(): string | undefined {
  const url = process.env.DATABASE_URL?.trim() || undefined;
  if (url && !(/^postgres(ql)?:\/\//i.test(url) && URL.canParse(url))) {
    const remedy = 'Set it to postgres://USER:PASSWORD@HOST:PORT/NAME, or unset it to use the embedded database.';
    throw new Failure('invalid_request', `DATABASE_URL is not a Postgres URL. ${remedy}`);
  }
  return url;
}

export function givenRedisUrl(): string | undefined {
  const url = process.env.REDIS_URL?.trim() || undefined;
  if (!url) return undefined;
  if (!(/^rediss?:\/\//i.test(url) && URL.canParse(url))) {
    const remedy = 'Set it to redis://:PASSWORD@HOST:PORT, or unset it to run one node.';
    throw new Failure('invalid_request', `REDIS_URL is not a Redis URL. ${remedy}`);
  }
  return new URL(url).href;
}

export function wantsBundledPostgres(): boolean {
  const choice = process.env.FARHAND_POSTGRES?.trim().toLowerCase() || 'auto';
  if (choice === 'auto' || choice === 'bundled') return choice === 'bundled';
  throw new Failure('invalid_request', 'FARHAND_POSTGRES is neither auto nor bundled. Set it to one of them.');
}
