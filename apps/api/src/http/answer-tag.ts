import { createHash } from 'node:crypto';

/** Each beat of a machine that is online moves this time, which is no news. */
function withoutBeats(this: { connectivity?: unknown }, key: string, value: unknown): unknown {
  return key === 'lastSeenAt' && this.connectivity === 'online' ? undefined : value;
}

/** The same for two answers that say the same. */
export function tagOf(answer: unknown): string {
  return createHash('sha256').update(JSON.stringify(answer, withoutBeats)).digest('base64url').slice(0, 16);
}
