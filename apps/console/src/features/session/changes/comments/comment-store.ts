import type { Comment, CommentContent } from '@farhand/protocol';
import { client, failedWith } from '../../../../api/client.ts';
import { Store } from '../../../../lib/store.ts';
import type { UnsentStore } from '../../../../shared/drafts/unsent-store.ts';
import { type Edit, firstEdit, hasUnsavedWords, nextEdit, saveEdit } from './edits.ts';

const SAVE_AFTER_MS = 400;
/** Also how long another tab's edit is left for that tab to save. */
const RETRY_MS = 3000;

/** `refusal` is why the server will not keep it. An `isCopy` has words that were typed into a comment that had moved on. */
export type ShownComment = CommentContent & { id: string; refusal?: string; isCopy?: boolean };
/** `failure` is set while edits wait in this browser since the server could not take them. */
type State = { all: ShownComment[]; failure?: Error };

/** One person's comments in one workspace: what the server has, with this browser's unconfirmed edits laid over it. */
export class CommentStore extends Store<State> {
  /** The session through which the workspace is reached. */
  sessionId = '';
  /** The comment that was opened last, which takes the focus. */
  opened: string | undefined;
  readonly #edits: UnsentStore<Edit[]>;
  readonly #typedHere = new Set<string>();
  readonly #copies = new Set<string>();
  readonly #refusals = new Map<string, string>();
  #editCount = 0;
  #saved: Comment[] = [];
  #failure: Error | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(edits: UnsentStore<Edit[]>) {
    super({ all: [] });
    this.#edits = edits;
    this.#editCount = edits.get().length;
    edits.subscribe(() => {
      // Another tab has saved one, and only the server now knows what it says.
      if (edits.get().length < this.#editCount) this.#saveIn(0);
      // That tab may close before it saves this one.
      if (edits.get().length > this.#editCount) this.#saveIn(RETRY_MS);
      this.#editCount = edits.get().length;
      this.#publish();
    });
    this.#publish();
  }

  /** With no `content`, it deletes the comment. */
  change(id: string, content: CommentContent | null): void {
    const earlier = this.#editOf(id);
    const edit = earlier ? nextEdit(earlier, content) : firstEdit(id, content, this.#savedOf(id));
    this.#typedHere.add(id);
    this.#refusals.delete(id);
    this.#replace(id, edit);
    this.#saveIn(SAVE_AFTER_MS);
  }

  /** Saves what waits in this browser, and reads what the server has. */
  sync(): Promise<void> {
    return this.#inTurn(() => this.#sync(false));
  }

  /** Runs `work` on the server's comments once all edits are saved, and with no request of this store beside it. */
  whenSaved(work: (saved: Comment[]) => Promise<unknown>): Promise<void> {
    return this.#inTurn(async () => {
      await this.#sync(true);
      await work(this.#saved);
      this.#refusals.clear();
    });
  }

  /** For comments that the server is known to have deleted. */
  forget(ids: string[]): void {
    this.#saved = this.#saved.filter(({ id }) => !ids.includes(id));
    this.#publish();
  }

  /** One request at a time, so that an older answer never replaces a newer. */
  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work, work);
    this.#queue = done;
    return done;
  }

  #saveIn(ms: number): void {
    // A failure is shown, and tried again.
    const save = (): void => {
      this.#timer = undefined;
      this.sync().catch(() => undefined);
    };
    this.#timer ??= setTimeout(save, ms);
  }

  async #sync(everyTabs: boolean): Promise<void> {
    const isDue = ({ id, at }: Edit): boolean =>
      !this.#refusals.has(id) && (everyTabs || this.#typedHere.has(id) || Math.abs(Date.now() - at) > RETRY_MS);
    try {
      for (const { id } of this.#edits.get().filter(isDue)) await this.#save(id);
      this.#saved = await client.list('GET /v1/sessions/{id}/comments', { id: this.sessionId });
      this.#failure = undefined;
    } catch (error) {
      this.#failure = error as Error;
      throw error;
    } finally {
      const isShutOut = failedWith(this.#failure, 'not_found', 'forbidden', 'unauthorized');
      if (!isShutOut && this.#edits.get().some(({ id }) => !this.#refusals.has(id))) this.#saveIn(RETRY_MS);
      this.#publish();
    }
  }

  async #save(id: string): Promise<void> {
    const edit = this.#editOf(id);
    if (!edit) return;
    try {
      const comment = await saveEdit(this.sessionId, edit);
      if (comment === 'conflict') return await this.#giveWay(edit);
      const others = this.#saved.filter((other) => other.id !== id);
      this.#saved = comment ? [...others, comment] : others;
      if (this.#editOf(id)?.step === edit.step) this.#replace(id, undefined);
    } catch (error) {
      if (!failedWith(error, 'invalid_request', 'too_large')) throw error;
      if (this.#editOf(id)?.step === edit.step) this.#refusals.set(id, (error as Error).message);
    }
  }

  /** The other window's change stands. Words that were typed here become a comment of their own. */
  async #giveWay(refused: Edit): Promise<void> {
    const wereUnsaved = await hasUnsavedWords(this.sessionId, refused);
    const latest = this.#editOf(refused.id);
    if (!latest?.content || !(wereUnsaved || latest.typedStep > refused.step))
      return this.#replace(refused.id, undefined);
    // Two tabs that both come here make the same copy.
    const id = refused.edit;
    this.#copies.add(id);
    if (this.opened === refused.id) this.opened = id;
    this.#replace(refused.id, firstEdit(id, latest.content));
    await this.#save(id);
  }

  #editOf(id: string): Edit | undefined {
    return this.#edits.get().find((edit) => edit.id === id);
  }

  #savedOf(id: string): Comment | undefined {
    return this.#saved.find((comment) => comment.id === id);
  }

  #replace(id: string, edit: Edit | undefined): void {
    const others = this.#edits.get().filter((other) => other.id !== id);
    const edits = edit ? [...others, edit] : others;
    this.#editCount = edits.length;
    this.#edits.set(edits);
  }

  #publish(): void {
    const edits = this.#edits.get();
    const contents = new Map<string, CommentContent | null>(this.#saved.map((comment) => [comment.id, comment]));
    for (const { id, content } of edits) contents.set(id, content);
    const all = [...contents].flatMap(([id, content]) => {
      if (!content) return [];
      const { path, line, text, draft } = content;
      return { id, path, line, text, draft, refusal: this.#refusals.get(id), isCopy: this.#copies.has(id) };
    });
    const next = { all, failure: edits.length > 0 ? this.#failure : undefined };
    const told = ({ all, failure }: State): string => JSON.stringify([all, failure?.message]);
    if (told(next) !== told(this.get())) this.set(next);
  }
}
