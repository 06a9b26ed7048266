import { Failure, Id } from '@farhand/protocol';
import { z } from 'zod';
import { parseInput } from '../../platform/parse-input.ts';

/** The org and the person that a request means to act as. A browser's windows share one cookie, so each says which it shows. */
export interface Requested {
  orgId?: string;
  userId?: string;
}

const Names = z.object({ org: Id.optional(), user: Id.optional() });

/** `query` is for a socket or a download, where a browser cannot set a header. */
export function requestedIn(headers: Headers, query: Record<string, string> = {}): Requested {
  const { org, user } = parseInput(Names, {
    org: headers.get('farhand-org') || query.org || undefined,
    user: headers.get('farhand-user') || query.user || undefined,
  });
  return { orgId: org, userId: user };
}

export function requireRequestedUser(requested: Requested, userId: string): void {
  if (!requested.userId || requested.userId === userId) return;
  throw new Failure('unauthorized', 'This browser is now signed in as someone else. Reload the page.');
}
