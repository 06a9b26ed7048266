import type { Socket } from 'node:net';
import { MAX_OPEN, MAX_SLOW_READERS } from '@farhand/protocol';
import type { HttpBindings } from '@hono/node-server';
import type { Member } from './member.ts';
import { TryLater } from './rate-limits.ts';

export type Kind = keyof typeof MAX_OPEN;

const NAMES: Record<Kind, string> = {
  requests: 'requests in flight',
  streams: 'open sockets and streams',
  watches: 'watched answers',
};
const RETRY_SECONDS = 1;
const CHECK_MS = 1000;

interface Open {
  kind: Kind;
  tokenId: string;
  socket: Socket;
  /** How many checks in a row have found bytes that its client has not taken. */
  behindFor: number;
}

/** Resolves when the client has all of its answer, or has gone. A WebSocket has no `outgoing`. */
export function whenClosed({ incoming: { socket }, outgoing }: HttpBindings): Promise<void> {
  if (socket.destroyed) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      socket.off('close', end);
      resolve();
    };
    // A client may send many requests on one connection without waiting.
    socket.setMaxListeners(0).once('close', end);
    outgoing?.once('close', end);
  });
}

/** What each org's members have open on this node. Each costs memory, and one whose client does not read costs a page more. */
export class OpenConnections {
  readonly #byOrg = new Map<string, Set<Open>>();
  readonly #watchesByOrg = new Map<string, Set<Open>>();

  constructor(stopping: AbortSignal) {
    const timer = setInterval(() => this.#byOrg.forEach(closeSlowest), CHECK_MS).unref();
    stopping.addEventListener('abort', () => clearInterval(timer));
  }

  /** Refuses what is over a limit. Otherwise it counts until the function that this returns is called. */
  take({ orgId, userId, token }: Member, kind: Kind, socket: Socket): () => void {
    const open: Open = { kind, tokenId: token?.id ?? userId, socket, behindFor: 0 };
    // A watch holds no answer between its reads, so it is never a slow reader.
    const byOrg = kind === 'watches' ? this.#watchesByOrg : this.#byOrg;
    const all = byOrg.get(orgId) ?? new Set();
    requireUnderLimit(all, open);
    byOrg.set(orgId, all.add(open));
    return () => {
      if (all.delete(open) && all.size === 0) byOrg.delete(orgId);
    };
  }

  /** Counts a request until `answer` has ended and its client is done. */
  async hold(member: Member, kind: Kind, env: HttpBindings, answer: () => Promise<Response>): Promise<Response> {
    const release = this.take(member, kind, env.incoming.socket);
    const closed = whenClosed(env);
    try {
      return await answer();
    } finally {
      void closed.then(release);
    }
  }
}

function requireUnderLimit(all: Set<Open>, { kind, tokenId }: Open): void {
  const ofOrg = [...all].filter((open) => open.kind === kind);
  const counts = { token: ofOrg.filter((open) => open.tokenId === tokenId).length, org: ofOrg.length };
  for (const holder of ['token', 'org'] as const) {
    const limit = MAX_OPEN[kind][holder];
    if (counts[holder] < limit) continue;
    const message = `That is over the limit of ${limit} ${NAMES[kind]} for one ${holder}. Try again when some have ended.`;
    throw new TryLater(message, RETRY_SECONDS);
  }
}

function closeSlowest(all: Set<Open>): void {
  for (const open of all) open.behindFor = open.socket.writableLength > 0 ? open.behindFor + 1 : 0;
  const behind = [...all].filter(({ behindFor }) => behindFor > 0).sort((a, b) => a.behindFor - b.behindFor);
  for (const { socket } of behind.slice(MAX_SLOW_READERS)) socket.destroy();
}
