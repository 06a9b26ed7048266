import { parseDatabaseUrl } from '@farhand/db/address';
import { Failure } from '@farhand/protocol';

export function givenDatabaseUrl(): string | undefined {
  const url = process.env.DATABASE_URL?.trim() || undefined;
  if (url) parseDatabaseUrl(url);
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
