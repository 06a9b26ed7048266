import { setTimeout as sleep } from 'node:timers/promises';
import type { BotRow } from '@farhand/db';
import { BotError, type Listener } from '../../delivery/bots/chat-app.ts';
import { type InOrg, inBackground } from '../../platform/context.ts';
import { catchUp } from './catch-up.ts';
import { clientOf } from './client.ts';
import { botTopic, problemOf, setBotProblem } from './problems.ts';
import { receiveUpdate } from './receive.ts';
import { watchChats } from './wake-relay.ts';

const FIRST_RETRY_MS = 250;
/** A connection that lasted this long was sound, so the waits start again from the first. */
const LONGEST_RETRY_MS = 30_000;

/** Keeps a bot connected with one set of tokens, and watches its chats, until it is closed. */
export class BotConnection {
  readonly sealedTokens: string;
  /** Null while it is not open. The bot's topic is woken on each change, so that the lease's row follows. */
  connectedAt: Date | null = null;
  readonly #closing = new AbortController();
  readonly #ended: Promise<unknown>;

  constructor(ctx: InOrg, bot: BotRow) {
    this.sealedTokens = bot.sealedTokens;
    this.#ended = Promise.all([this.#keepOpen(ctx, bot), watchChats(ctx, bot.id, this.#closing.signal)]);
    inBackground(ctx, "holding a bot's connection", this.#ended);
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.allSettled([this.#ended]);
  }

  async #keepOpen(ctx: InOrg, bot: BotRow): Promise<void> {
    const { signal } = this.#closing;
    const log = ctx.log.child({ botId: bot.id, app: bot.app });
    const setConnectedAt = (at: Date | null): void => {
      this.connectedAt = at;
      ctx.bus.wakeHere(botTopic(bot.id));
    };
    let openedAt: number;
    const listener: Listener = {
      onConnected() {
        log.info('a bot is connected');
        openedAt = performance.now();
        setConnectedAt(new Date());
        inBackground(ctx, 'catching up with a bot', catchUp(ctx, bot, signal));
      },
      onUpdate: (update) => receiveUpdate(ctx, bot.id, update),
    };

    for (let retryMs = FIRST_RETRY_MS; !signal.aborted; retryMs = Math.min(2 * retryMs, LONGEST_RETRY_MS)) {
      openedAt = Number.POSITIVE_INFINITY;
      const failure = await clientOf(ctx, bot)
        .then((client) => (signal.aborted ? undefined : client.listen(listener, signal)))
        .catch((err: unknown) => {
          log.warn({ err }, "a bot's connection failed");
          return err instanceof BotError ? err : new BotError('unreachable', "It failed. See the server's log.");
        });
      if (signal.aborted) return;
      if (performance.now() - openedAt > LONGEST_RETRY_MS) retryMs = FIRST_RETRY_MS;
      if (this.connectedAt) setConnectedAt(null);
      // Once `revoked` is stored, the lease is given up and this is closed.
      if (failure) {
        await setBotProblem(ctx, bot, problemOf(failure)).catch((err: unknown) =>
          log.warn({ err }, "storing a bot's problem failed"),
        );
      }
      const waitMs = Math.max(failure?.retryAfterMs ?? 0, retryMs * (1 + Math.random() / 2));
      await Promise.allSettled([sleep(waitMs, undefined, { signal })]);
    }
  }
}
