import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, type Params, type RunnerMethods } from '@farhand/protocol';
import type { Logger } from 'pino';
import { engineNamed } from '../engines/lookup.ts';
import type { Machine } from '../state/machine.ts';
import { transcriptNotices } from '../timeline/transcript-notices.ts';
import type { TranscriptSource } from '../transcripts/read.ts';
import { ConversationCursors, readConversation } from '../transcripts/read-conversation.ts';
import { listConversations } from '../workspaces/conversations.ts';
import type { Server } from './server.ts';
import { Upload } from './upload.ts';

const POLL_MS = 300;
const RETRY_MS = 2000;

type Request = Params<RunnerMethods, 'watch.start'>;

/** The conversations that one link follows read-only. The server holds their cursors, so nothing is kept here. */
export class Watches {
  readonly #machine: Machine;
  readonly #server: Server;
  readonly #log: Logger;
  readonly #active = new Map<string, Request>();
  #closed = false;

  constructor(machine: Machine, server: Server, log: Logger) {
    this.#machine = machine;
    this.#server = server;
    this.#log = log;
  }

  /** Only a conversation that the repo's listing shows can be watched: the server never names a file. */
  async start(request: Request): Promise<void> {
    const { sessionId, repoPath, engine, conversationId } = request;
    const listed = await listConversations(this.#machine, repoPath);
    const file = listed.find((found) => found.engine === engine && found.id === conversationId)?.file;
    const format = engineNamed(engine).record?.format;
    if (!file || !format) throw new Failure('not_found', `The transcript of conversation ${conversationId} is gone.`);
    if (this.#active.has(sessionId)) return;
    this.#active.set(sessionId, request);
    void this.#follow(request, { file, format });
  }

  stop(sessionId: string): void {
    this.#active.delete(sessionId);
  }

  close(): void {
    this.#closed = true;
  }

  async #follow(request: Request, source: TranscriptSource): Promise<void> {
    const { sessionId } = request;
    const isActive = (): boolean => !this.#closed && this.#active.get(sessionId) === request;
    const upload = new Upload(this.#server, sessionId, ConversationCursors.safeParse(request.cursors).data ?? {});
    let cursors = upload.sent;
    while (isActive()) {
      try {
        const batch = await readConversation(source, cursors);
        const events = [...batch.events, ...transcriptNotices(request.conversationId, batch)];
        if (events.length > 0 && isActive()) await upload.send(events, batch.cursors);
        cursors = batch.cursors;
        if (batch.more) continue;
        await upload.flush();
        await sleep(POLL_MS, undefined, { ref: false });
      } catch (err) {
        cursors = upload.sent;
        if (err instanceof Failure && err.code === 'not_found') this.stop(sessionId);
        if (isActive()) this.#log.warn({ err, sessionId }, 'Could not follow a watched conversation.');
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
}
