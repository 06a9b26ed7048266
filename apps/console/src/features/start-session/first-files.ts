import { MAX_ATTACHMENT_BYTES } from '@farhand/protocol';
import { newId } from '../../lib/new-id.ts';
import { type Attached, attachmentsFor, TOO_LARGE, withPaths } from '../../shared/composer/attachments.ts';
import { outboxFor } from '../../shared/composer/outbox.ts';
import { Outgoing, outgoingList } from '../../shared/composer/outgoing.ts';
import { storageName, type UnsentStore } from '../../shared/drafts/unsent-store.ts';
import { dropFromDraft, saveDraft, savedDraft } from '../../shared/drafts/use-draft.ts';
import { PROMPT_DRAFT } from '../../shared/sessions/open-start-dialog.ts';

const NOT_HELD = 'It was chosen in another tab, or before a reload. Attach it again.';

/** The files of a first prompt. They wait in this tab until there is a session. Their names are saved, as the prompt is. */
class FirstFiles extends Outgoing<Attached> {
  readonly #files = new Map<string, File>();

  constructor(saved: UnsentStore<Attached[]>) {
    super(saved, () => NOT_HELD);
  }

  add(files: Iterable<File>): void {
    for (const file of files) {
      const id = newId();
      this.#files.set(id, file);
      this.start({ id, name: file.name, problem: file.size > MAX_ATTACHMENT_BYTES ? TOO_LARGE : undefined });
    }
  }

  override remove(id: string): void {
    this.#files.delete(id);
    super.remove(id);
  }

  /**
   * Moves the prompt and the files to the new session's message box, and sends them once every file has arrived. After
   * any failure they are still in that box.
   */
  async sendTo(id: string, prompt: string): Promise<void> {
    const owner = { kind: 'sessions', id } as const;
    const [attachments, draft] = [attachmentsFor(id), storageName(owner)];
    saveDraft(draft, prompt);
    dropFromDraft(PROMPT_DRAFT, prompt);
    const held = this.get().filter((item) => this.#files.has(item.id));
    const uploads = attachments.add(held.flatMap((item) => this.#files.get(item.id) ?? []));
    for (const item of held) this.remove(item.id);
    await uploads;

    const files = attachments.get();
    // The person may have opened the session meanwhile, and changed or sent the message.
    if (savedDraft(draft) !== prompt || files.length !== held.length || files.some(({ path }) => !path)) return;
    const message = withPaths(prompt, files, 'agent');
    if (message.trim()) outboxFor(owner).send(message);
    saveDraft(draft, '');
    for (const file of files) attachments.remove(file.id);
  }
}

export function firstFiles(): FirstFiles {
  return outgoingList<Attached, FirstFiles>(`attachments:${PROMPT_DRAFT}`, (saved) => new FirstFiles(saved));
}
