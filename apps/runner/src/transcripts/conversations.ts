import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { maskSecrets, storable } from '@farhand/protocol';
import { containsPath } from '../os/paths.ts';
import { ifPresent, readHead, readTail } from './files.ts';
import type { TranscriptFormat } from './format.ts';
import { asTime, type Json } from './json.ts';
import { NO_PICTURES } from './pictures.ts';

const TITLE_CHARACTERS = 100;
/** Enough that a secret which starts inside the title is seen whole. */
const SCANNED_CHARACTERS = 4000;

export interface Conversation {
  id: string;
  /** One line, masked: it is the only text that leaves the machine before a conversation is chosen. */
  title: string;
  updatedAt: string;
  file: string;
  /** The folder that it was last in, as the engine recorded it. */
  cwd: string;
}

/** A test for whether a recorded `cwd` is this folder or lies under it, by the name given or with its links resolved. */
export async function folderMatcher(folder: string): Promise<(cwd: unknown) => cwd is string> {
  const names = [resolve(folder), await ifPresent(realpath(folder))].flatMap((name) => name?.normalize() ?? []);
  return (cwd): cwd is string => typeof cwd === 'string' && names.some((name) => containsPath(name, cwd.normalize()));
}

function toTitle(text: string): string {
  const line = storable(maskSecrets(text.slice(0, SCANNED_CHARACTERS)).replace(/[\s\p{Cc}]+/gu, ' ')).trim();
  const characters = Array.from(new Intl.Segmenter().segment(line), ({ segment }) => segment);
  return characters.length > TITLE_CHARACTERS ? `${characters.slice(0, TITLE_CHARACTERS - 1).join('')}…` : line;
}

/** `name` gives the title that the engine recorded, if it did. Otherwise the title is the first prompt. */
export async function describeConversation(
  { id, file, cwd }: Pick<Conversation, 'id' | 'file' | 'cwd'>,
  format: TranscriptFormat,
  name: (tail: Json[]) => string | undefined,
): Promise<Conversation | undefined> {
  const tail = await readTail(file);
  if (!tail) return undefined;
  const firstPrompt = (entry: Json): string | undefined =>
    format.read(entry, {}, NO_PICTURES)?.find(({ proof }) => proof?.kind === 'prompt')?.proof?.text;
  const title = name(tail.entries) || (await readHead(file, firstPrompt)) || 'Untitled';
  // A copy or a restore changes every file's own time.
  const updatedAt = tail.entries.map((entry) => asTime(entry.timestamp)).findLast(Boolean) ?? tail.modifiedAt;
  return { id, title: toTitle(title), updatedAt, file, cwd };
}

export function newestFirst(conversations: (Conversation | undefined)[]): Conversation[] {
  return conversations.filter((found) => found !== undefined).sort((a, b) => b.updatedAt.localeCompare(a.updatedAt));
}
