import { buffer } from 'node:stream/consumers';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { type FileText, MAX_FILE_TEXT_BYTES, MAX_LINK_FRAME_BYTES } from '@farhand/protocol';
import { maskFile } from '../review/private-keys.ts';
import { factsOf } from './facts.ts';
import { type Opened, openResolved } from './open.ts';
import { FileChanged, hasChanged, readPieces } from './read.ts';
import { resolvePath } from './resolve.ts';
import type { WorkspaceRoot } from './workspace-root.ts';

/** Read past the limit and masked with the rest, so that a secret which lies across the limit is seen whole. */
const MARGIN_BYTES = 64 * 1024;
/** What was read may itself end inside a secret, so this much of an unfinished line is left out. */
const UNSAFE_END_CHARACTERS = 8 * 1024;
/** As far as git looks for a NUL. */
const SNIFFED_CHARACTERS = 8000;
const ATTEMPTS = 3;

/** As JSON, a control character takes six bytes, so a text full of them is cut shorter to fit a frame. */
function fit(text: string, limit: number = MAX_FILE_TEXT_BYTES): string {
  const start = text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(limit)).read);
  return Buffer.byteLength(JSON.stringify(start)) < 0.75 * MAX_LINK_FRAME_BYTES ? start : fit(start, limit / 4);
}

/** Without its unfinished last line, unless that is most of it. */
function wholeLines(text: string): string {
  const end = text.lastIndexOf('\n') + 1;
  return end > text.length / 2 ? text.slice(0, end) : text;
}

async function readOpened(file: Opened): Promise<FileText> {
  const facts = factsOf(file.path, file.stats);
  const noText = { ...facts, text: null, truncated: false };
  if (facts.kind === 'folder' || (facts.kind === 'picture' && !/\.svg$/i.test(facts.path))) return noText;
  const bytes = await buffer(readPieces(file, Math.min(facts.size, MAX_FILE_TEXT_BYTES + MARGIN_BYTES)));
  // A log that is being written would never hold still, so a file may grow if its start stays as it was read.
  if ((await hasChanged(file)) && !bytes.equals(await buffer(readPieces(file, bytes.length))))
    throw new FileChanged(file.path);
  const decoded = legacyHookDecode(bytes);
  if (decoded.slice(0, SNIFFED_CHARACTERS).includes('\0')) return noText;
  const masked = maskFile(decoded.replaceAll('\r\n', '\n'));
  const isAllRead = bytes.length === Number((await file.handle.stat()).size);
  const safeEnd = Math.max(masked.lastIndexOf('\n') + 1, masked.length - UNSAFE_END_CHARACTERS);
  const text = fit(isAllRead ? masked : masked.slice(0, safeEnd));
  const truncated = !isAllRead || text !== masked;
  return { ...facts, text: truncated ? wholeLines(text) : text, truncated };
}

export async function readText(workspace: WorkspaceRoot, named: string): Promise<FileText> {
  for (let attempt = 1; ; attempt++) {
    const file = await openResolved(workspace, await resolvePath(workspace, named));
    try {
      return await readOpened(file);
    } catch (error) {
      if (!(error instanceof FileChanged) || attempt === ATTEMPTS) throw error;
    } finally {
      await file.handle.close();
    }
  }
}
