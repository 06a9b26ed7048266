import { createHash } from 'node:crypto';

/** A version 8 UUID, so that the same entry of a session always gives the same id. */
export function derivedId(sessionId: string, key: string): string {
  const hex = createHash('sha256').update(`${sessionId} ${key}`).digest('hex');
  return hex.replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
}
