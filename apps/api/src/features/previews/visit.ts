import type { ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import type { SessionRow } from '@farhand/db';
import { Failure } from '@farhand/protocol';
import { breakOff } from '@farhand/protocol/streams';
import { accessTopic } from '../../identity/access-changes.ts';
import { identifyCredential } from '../../identity/sign-in/credential.ts';
import { stayAuthorised } from '../../identity/sign-in/stay-authorised.ts';
import { attempt } from '../../platform/attempt.ts';
import { inBackground } from '../../platform/context.ts';
import type { Member } from '../../platform/member.ts';
import { TryLater } from '../../platform/rate-limits.ts';
import { transact } from '../../platform/transaction.ts';
import { touchSession } from '../../session/activity.ts';
import type { MemberContext, Services } from '../../session/context.ts';
import { findAccess } from '../../session/find.ts';
import { openInFolder } from '../../session/streams.ts';
import type { Grant } from './grant.ts';
import { MachineAgent } from './machine-agent.ts';

/** A visit takes new requests for this long. The next one is judged from the start again. */
const FRESH_MS = 30_000;
/** Most of them wait for a connection. */
const MAX_REQUESTS = 2000;

async function sessionToPreview(ctx: MemberContext, member: Member, sessionId: string): Promise<SessionRow> {
  const access = await transact(ctx, (tx) => findAccess(tx, member, sessionId));
  if (access?.mayDrive) return access.session;
  throw new Failure(
    'forbidden',
    "This preview's session was deleted, or you may no longer drive it. Open it again from a session that you may drive.",
  );
}

/** One browser's use of one preview. Its rights are looked up once for many requests, and all break if they are lost. */
export class Visit {
  readonly agent: MachineAgent;
  readonly #open = new Set<ServerResponse | Socket>();
  readonly #closed = new AbortController();
  #isStale = false;

  /** `onStale` is called once it must take no new request, as when anyone's access has changed. */
  static async begin(services: Services, grant: Grant, onStale: () => void): Promise<Visit> {
    let visit: Visit | undefined;
    let isStale = false;
    const markStale = (): void => {
      if (isStale) return;
      isStale = true;
      clearTimeout(timer);
      unsubscribe();
      onStale();
      if (visit) visit.#retire();
    };
    const timer = setTimeout(markStale, Math.min(FRESH_MS, (services.config.idleSeconds * 1000) / 4)).unref();
    const unsubscribe = services.bus.subscribe(accessTopic(grant.credential.orgId), markStale);
    try {
      const ctx = { ...services, ...(await identifyCredential(services, grant.credential)) };
      visit = new Visit(ctx, grant, await sessionToPreview(ctx, ctx, grant.sessionId), markStale);
    } catch (error) {
      markStale();
      throw error;
    }
    if (isStale) visit.#retire();
    return visit;
  }

  private constructor(ctx: MemberContext, grant: Grant, session: SessionRow, markStale: () => void) {
    const { credential, port } = grant;
    this.agent = new MachineAgent(async () => (await openInFolder(ctx, session, { kind: 'port', port })).bytes);
    inBackground(ctx, 'noting a preview', attempt(touchSession(ctx, session.id)));
    const signal = AbortSignal.any([this.#closed.signal, ctx.stopping]);
    void stayAuthorised(ctx, credential, signal, (member) => sessionToPreview(ctx, member, session.id)).then(() => {
      markStale();
      this.#close();
    });
  }

  /** Counts a request as this visit's until it closes. */
  hold(client: ServerResponse | Socket): void {
    if (this.#closed.signal.aborted) throw new Failure('unavailable', 'The preview has just been closed.');
    if (this.#open.size >= MAX_REQUESTS)
      throw new TryLater(`That is over the limit of ${MAX_REQUESTS} requests at once for one preview.`, 1);
    this.#open.add(client);
    client.once('close', () => {
      this.#open.delete(client);
      if (this.#isStale && this.#open.size === 0) this.#close();
    });
  }

  /** Requests that were waiting for it to begin get a moment to be counted. */
  #retire(): void {
    setImmediate(() => {
      this.#isStale = true;
      if (this.#open.size === 0) this.#close();
    });
  }

  #close(): void {
    this.#closed.abort();
    for (const client of this.#open) breakOff(client instanceof Socket ? client : (client.socket ?? client));
    this.agent.destroy();
  }
}
