import type { HookCall } from '../engines/engine.ts';
import type { SessionRegistry } from '../sessions/registry.ts';
import type { Session } from '../sessions/session.ts';
import { type Checkpointer, hasTurns } from './checkpointer.ts';

/** While a person types a prompt, a checkpoint is taken this often, so that there is one from just before it. */
const TYPING_INTERVAL_MS = 2000;

interface Watched {
  latestHook?: HookCall;
  /** `turn` during one, and otherwise when the engine said that it was idle. */
  phase?: 'turn' | number;
  keyAt?: number;
  /** Runs from one look at the keys until the next may come. */
  pause?: NodeJS.Timeout;
  changedInPause?: boolean;
}

/** Takes a checkpoint as each turn starts and ends, whether or not the server can be reached. */
export class CheckpointWatch {
  readonly #checkpointer: Checkpointer;
  readonly #watched = new WeakMap<Session, Watched>();
  #closed = false;

  constructor(registry: SessionRegistry, checkpointer: Checkpointer) {
    this.#checkpointer = checkpointer;
    registry.watcher = (session) => this.#look(session);
    // Asking a host for anything also makes it tell of its changes.
    for (const session of registry.running().filter(hasTurns)) void this.#lookAtKeys(session, this.#stateOf(session));
  }

  close(): void {
    this.#closed = true;
  }

  #stateOf(session: Session): Watched {
    const watched = this.#watched.get(session) ?? {};
    this.#watched.set(session, watched);
    return watched;
  }

  #look(session: Session): void {
    if (this.#closed || !hasTurns(session)) return;
    const watched = this.#stateOf(session);
    const { hooks, exit } = session.history();
    const latestHook = [...hooks.values()].at(-1);
    if (latestHook !== watched.latestHook || exit) {
      const sign = session.turnSign();
      const phase = sign?.inTurn && !exit ? 'turn' : sign?.at;
      if (phase !== watched.phase) void this.#checkpointer.take(session);
      Object.assign(watched, { latestHook, phase });
    }
    if (watched.phase === 'turn' || exit) return;
    if (watched.pause) watched.changedInPause = true;
    else void this.#lookAtKeys(session, watched);
  }

  async #lookAtKeys(session: Session, watched: Watched): Promise<void> {
    watched.changedInPause = false;
    watched.pause = setTimeout(() => {
      watched.pause = undefined;
      if (watched.changedInPause) this.#look(session);
    }, TYPING_INTERVAL_MS).unref();
    // A host that does not answer is reported with the session's status.
    const [state] = await Promise.allSettled([session.request('state', {})]);
    if (state.status === 'rejected' || state.value.keyAt === (watched.keyAt ?? 0) || this.#closed) return;
    watched.keyAt = state.value.keyAt;
    await this.#checkpointer.take(session);
  }
}
