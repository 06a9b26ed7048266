import { MAX_ATTACHMENT_BYTES, shellWord } from '@farhand/protocol';
import { client } from '../../api/client.ts';
import { newId } from '../../lib/new-id.ts';
import { storageName, type UnsentStore } from '../drafts/unsent-store.ts';
import type { OutgoingItem } from './outgoing.ts';
import { Outgoing, outgoingList } from './outgoing.ts';

/** It is on its way until it has a `path` on the machine, or a `problem`. */
export type Attached = OutgoingItem & { name: string; path?: string };

export const TOO_LARGE = `It is over the limit of ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB. Attach a smaller file.`;
const UNREADABLE = 'It cannot be read. A folder must be zipped.';
const INTERRUPTED = 'The page that was sending it has not finished. Attach it again.';

/** The files that will go with a session's next message. Each is sent to the machine as soon as it is chosen. */
export class Attachments extends Outgoing<Attached> {
  readonly #sessionId: string;

  constructor(sessionId: string, saved: UnsentStore<Attached[]>) {
    super(saved, ({ path }) => (path ? undefined : INTERRUPTED));
    this.#sessionId = sessionId;
  }

  /** Resolves once each has arrived or failed. */
  async add(files: Iterable<File>): Promise<void> {
    const uploads = [...files].map((file) => {
      const id = newId();
      return this.#upload(file, this.start({ id, name: file.name })).then(
        (path) => this.finish(id, { path }),
        (error: Error) => this.finish(id, { problem: error.message }),
      );
    });
    await Promise.all(uploads);
  }

  async #upload(file: File, signal: AbortSignal): Promise<string> {
    if (file.size > MAX_ATTACHMENT_BYTES) throw new Error(TOO_LARGE);
    // A folder, or a file that has gone, would otherwise fail as if the server were unreachable.
    const bytes = await file.arrayBuffer().catch((cause: unknown) => Promise.reject(new Error(UNREADABLE, { cause })));
    const id = this.#sessionId;
    return (
      await client.call('POST /v1/sessions/{id}/attachments', { id, query: { name: file.name }, file: bytes, signal })
    ).path;
  }
}

export function attachmentsFor(id: string): Attachments {
  const name = `attachments:${storageName({ kind: 'sessions', id })}`;
  return outgoingList<Attached, Attachments>(name, (saved) => new Attachments(id, saved));
}

/** A shell gets the paths as its command's last arguments. An agent gets each in backticks, as it may have spaces. */
export function withPaths(text: string, files: Attached[], to: 'shell' | 'agent'): string {
  const paths = files.flatMap(({ path }) => path ?? []);
  if (paths.length === 0) return text;
  if (to === 'shell') return [text.trimEnd(), ...paths.map(shellWord)].join(' ');
  return [text.trimEnd(), paths.map((path) => `Attached file: \`${path}\``).join('\n')].filter(Boolean).join('\n\n');
}
