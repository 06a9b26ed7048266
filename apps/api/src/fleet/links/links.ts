import {
  Failure,
  LINK_CLOSE,
  type Params,
  type Result,
  type RunnerMethods,
  SILENCE_LIMIT_MS,
  type StreamTarget,
  Unanswered,
} from '@farhand/protocol';
import type { OpenedStream } from '@farhand/protocol/streams';
import type { Link } from './link.ts';
import type { RunnerLink } from './runner-link.ts';
import { StreamCounts, type StreamOwner } from './stream-counts.ts';

const DEFAULT_DEADLINE_MS = 10_000;

/** The links that other nodes hold. */
export interface OtherNodesLinks {
  find(runnerId: string): RunnerLink[];
  /** Null says that the link has closed. */
  tell(runnerId: string, connectedAt: number | null): void;
}

/** A socket can stay open after its runner has gone, so only a recent beat counts. */
function isHeard(link: RunnerLink | undefined): boolean {
  return link !== undefined && Date.now() - link.heardAt < SILENCE_LIMIT_MS;
}

/** The runners that have greeted a node and are still connected. */
export class Links {
  otherNodes: OtherNodesLinks | undefined;
  /** When this node started, or last lost another. Runners that are missing soon after may be on their way back. */
  nodesChangedAt: number = Date.now();
  /** When each runner's link last closed, on any node. Its row says when it was last heard only a moment later. */
  readonly closedAt: Map<string, number> = new Map();
  readonly #byRunner = new Map<string, Link>();
  readonly #streams = new StreamCounts();

  isSuperseded(link: Link): boolean {
    const rivals = [this.#byRunner.get(link.runnerId), ...(this.otherNodes?.find(link.runnerId) ?? [])];
    return rivals.some((rival) => rival && rival.connectedAt > link.connectedAt);
  }

  /** A runner's newest connection wins, in whatever order their greetings end. */
  add(link: Link): void {
    if (this.isSuperseded(link)) {
      link.close(LINK_CLOSE.replaced);
      return;
    }
    const previous = this.#byRunner.get(link.runnerId);
    this.#byRunner.set(link.runnerId, link);
    this.otherNodes?.tell(link.runnerId, link.connectedAt);
    if (previous !== link) previous?.close(LINK_CLOSE.replaced);
  }

  /** Another node holds a connection of this runner's. */
  yieldTo(runnerId: string, connectedAt: number): void {
    const link = this.#byRunner.get(runnerId);
    if (link && link.connectedAt < connectedAt) link.close(LINK_CLOSE.replaced);
  }

  /** Keyed by connection, so that an old socket's close cannot remove its successor. */
  remove(link: Link): void {
    if (this.#byRunner.get(link.runnerId) !== link) return;
    this.#byRunner.delete(link.runnerId);
    this.closedAt.set(link.runnerId, Date.now());
    this.otherNodes?.tell(link.runnerId, null);
  }

  /** The runner's link, if it is on this node and has been heard lately. */
  held(runnerId: string): Link | undefined {
    const link = this.#byRunner.get(runnerId);
    return isHeard(link) ? link : undefined;
  }

  /** The runner's link on any node, if it has been heard lately. */
  online(runnerId: string): RunnerLink | undefined {
    const newestFirst = (a: RunnerLink, b: RunnerLink): number => b.connectedAt - a.connectedAt;
    return this.held(runnerId) ?? this.otherNodes?.find(runnerId).filter(isHeard).sort(newestFirst)[0];
  }

  /** This node's own. */
  all(): Link[] {
    return [...this.#byRunner.values()];
  }

  /** Rejects with the runner's own `Failure`, or with `runner_offline` when there was no answer. */
  ask<Method extends keyof RunnerMethods>(
    runnerId: string,
    method: Method,
    params: Params<RunnerMethods, Method>,
    deadlineMs: number = DEFAULT_DEADLINE_MS,
    onText?: (text: string) => void,
  ): Promise<Result<RunnerMethods, Method>> {
    return this.#through(runnerId, (link) => link.request(method, params, { deadlineMs, onText }));
  }

  /** Rejects as `ask` does, and also when too many are open. */
  openStream(owner: StreamOwner, target: StreamTarget): Promise<OpenedStream> {
    return this.#streams.hold(owner, () => this.#through(owner.runnerId, (link) => link.openStream(target)));
  }

  async #through<Value>(runnerId: string, use: (link: RunnerLink) => Promise<Value>): Promise<Value> {
    try {
      const link = this.online(runnerId);
      if (!link) throw new Unanswered('The runner is not connected.');
      return await use(link);
    } catch (cause) {
      if (!(cause instanceof Unanswered)) throw cause;
      const message =
        'The runner did not answer, and may be going offline. Check that its machine is awake and connected.';
      throw new Failure('runner_offline', message, { cause });
    }
  }
}
