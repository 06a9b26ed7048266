import type { SessionRow } from '@farhand/db';

const QUIET_MS = 120_000;

/** While a session's owner counts as present at it: when that ends. */
export function quietUntil({ usedAt }: SessionRow): Date | undefined {
  const until = usedAt && usedAt.getTime() + QUIET_MS;
  return until && until > Date.now() ? new Date(until) : undefined;
}
