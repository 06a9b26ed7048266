import { maskAll } from '@farhand/protocol';
import type { Member } from '../platform/member.ts';

/**
 * A machine's answer as this member may see it: only its owner gets the names of files and branches as they are.
 * `source` is the machine, or a session on it. A machine's errors arrive masked for everyone.
 */
export function asSeenBy<Value>(member: Pick<Member, 'userId'>, source: { ownerId: string }, answer: Value): Value {
  return source.ownerId === member.userId ? answer : maskAll(answer);
}
