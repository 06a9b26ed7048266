import { Failure, type SessionFolder } from '@farhand/protocol';
import pLimit from 'p-limit';
import type { Logger } from 'pino';
import { listChanges, totalsOf } from '../checkpoints/list-changes.ts';
import { findCheckout } from '../review/checkout.ts';
import { findStore, folderOf, sessionsIn } from '../review/session-folder.ts';
import { viewAll } from '../review/views.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Session } from '../sessions/session.ts';
import type { Server } from './server.ts';

/** A shell has no turns, so its changes are counted this long after it has printed something. */
const SOON_MS = 5000;

/** Tells the server the totals of sessions' diffs, one at a time, for as long as one link lasts. */
export class ChangeCounter {
  readonly #registry: SessionRegistry;
  readonly #server: Server;
  readonly #log: Logger;
  readonly #queue = pLimit(1);
  readonly #queued = new Set<string>();
  readonly #timers = new Map<Session, NodeJS.Timeout>();
  #closed = false;

  constructor(registry: SessionRegistry, server: Server, log: Logger) {
    this.#registry = registry;
    this.#server = server;
    this.#log = log;
  }

  count(session: Session): void {
    this.#add(folderOf(this.#registry, session));
  }

  countSoon(session: Session): void {
    if (this.#timers.has(session) || this.#closed) return;
    const fire = (): void => {
      this.#timers.delete(session);
      this.count(session);
    };
    this.#timers.set(session, setTimeout(fire, SOON_MS).unref());
  }

  /** For that session, and all that run in its folder. */
  countIn(folder: SessionFolder): void {
    this.#add(folder);
    findCheckout(this.#registry, folder)
      .then(async ({ git }) => {
        for (const session of await sessionsIn(this.#registry, git)) this.count(session);
      })
      .catch((error: unknown) => this.#failed(error));
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers.values()) clearTimeout(timer);
  }

  #add(folder: SessionFolder): void {
    const { sessionId } = folder;
    if (this.#queued.has(sessionId)) return;
    this.#queued.add(sessionId);
    this.#queue(async () => {
      this.#queued.delete(sessionId);
      if (this.#closed) return;
      const { store } = await findStore(this.#registry, folder);
      const totals = totalsOf(await listChanges(await viewAll(this.#registry, sessionId, store)));
      await this.#server.request('changes.counted', { sessionId, totals });
    }).catch((error: unknown) => this.#failed(error));
  }

  /** A folder that has no diff says why when that is asked for. */
  #failed(err: unknown): void {
    this.#log[err instanceof Failure || this.#closed ? 'debug' : 'warn']({ err }, 'Could not count the changes.');
  }
}
