import type { SessionRow } from '@farhand/db';
import type { EventBody } from '@farhand/protocol';
import type { Fleet } from '../fleet/context.ts';
import type { AuthServices } from '../identity/sign-in/auth.ts';
import type { AsMember, InOrg } from '../platform/context.ts';
import type { Tx } from '../platform/transaction.ts';
import type { Facts } from './facts.ts';

/** All that the server has. The session core and every layer above it use this. */
export interface Services extends AuthServices, Fleet {
  reactions: Reactions;
}

export type OrgContext = InOrg<Services>;
export type MemberContext = AsMember<Services>;

declare const HOLDS_LOCK: unique symbol;

/** A session whose lock this transaction holds. Only `withSession` makes one, so a parameter of this type is proof. */
export interface LockedSession {
  readonly [HOLDS_LOCK]: true;
  readonly id: string;
  readonly ctx: OrgContext;
  readonly tx: Tx;
  /** As it is now, with this transaction's changes. */
  readonly row: Readonly<SessionRow>;
  /** The one way that a session's row changes. It writes nothing if nothing differs. */
  update(changes: Partial<SessionRow>): Promise<void>;
  /** Puts an event of the server's own on its timeline, once for each `key`. */
  append(event: EventBody, key?: string): Promise<void>;
  /** Runs the reactions to this fact, in their order. One that throws rolls the transaction back. */
  announce<Fact extends keyof Facts>(fact: Fact, ...details: Facts[Fact]): Promise<void>;
}

export type Reactions = {
  [Fact in keyof Facts]: ((session: LockedSession, ...details: Facts[Fact]) => Promise<void> | void)[];
};
