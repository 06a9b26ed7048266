import { dirname, join } from 'node:path';
import { filesIn, readHead } from '../../transcripts/files.ts';
import type { HistoryPart } from '../../transcripts/format.ts';
import { asCount, asId, asObject, type Json } from '../../transcripts/json.ts';

const DATED_FOLDER = /[\\/]sessions[\\/]\d{4}[\\/]\d\d[\\/]\d\d$|[\\/]archived_sessions$/;
const ROLLOUT = /^rollout-.*\.jsonl$/;

export function rolloutsIn(folder: string): Promise<string[]> {
  return filesIn(folder, ROLLOUT, { recursive: true });
}

export function readSessionMeta(file: string): Promise<Json | undefined> {
  return readHead(file, (entry) => (entry.type === 'session_meta' ? asObject(entry.payload) : {}));
}

/** A file that was copied out of Codex's home can have its parent only beside it. */
async function rolloutsNear(file: string): Promise<string[]> {
  const folder = dirname(file);
  if (!DATED_FOLDER.test(folder)) return filesIn(folder, ROLLOUT);
  const home = folder.replace(DATED_FOLDER, '');
  return [...(await rolloutsIn(join(home, 'sessions'))), ...(await rolloutsIn(join(home, 'archived_sessions')))];
}

/** A fork copies nothing and points into its parent's file. The list stops short where a parent has been deleted. */
export async function codexHistory(file: string): Promise<HistoryPart[]> {
  const parts: HistoryPart[] = [];
  for (let child = file; ; ) {
    const base = asObject((await readSessionMeta(child))?.history_base);
    const id = asId(base.thread_id);
    const parent = id && (await rolloutsNear(file)).find((path) => path.endsWith(`-${id}.jsonl`));
    if (!parent || parts.some((part) => part.file === parent)) return parts;
    parts.unshift({ file: parent, endOffset: asCount(base.end_byte_offset), imported: true });
    child = parent;
  }
}
