import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '@farhand/protocol';
import { z } from 'zod';
import { FALLBACK_ENGINE } from '../engines/catalog.ts';
import type { SessionRecord } from '../host/contract.ts';
import { socketPath } from '../host/socket-path.ts';
import { ifPresent, listFolder } from '../os/files.ts';
import { sessionFiles, statePath } from '../state/layout.ts';

const SessionId = z.uuid();

/** Its folder does not exist, so nothing can be run there. */
function placeholderRecord(id: string, folder: string): SessionRecord {
  const place = { cwd: join(folder, 'unknown'), socket: socketPath(folder), runtime: '' };
  return {
    id,
    ...place,
    engine: FALLBACK_ENGINE.name,
    createdAt: 0,
    conversationId: null,
    continuity: 'fresh',
    damaged: true,
  };
}

/** A folder with no record is a launch that was cut off before it started anything. */
export function readRecords(home: string): SessionRecord[] {
  const ids = listFolder(statePath(home, 'sessions')).filter((name) => SessionId.safeParse(name).success);
  return ids.flatMap((id) => {
    const files = sessionFiles(home, id);
    const text = ifPresent(() => readFileSync(files.record, 'utf8'));
    if (text === undefined) return [];
    const record = parseJson(text) as SessionRecord | undefined;
    return record?.id === id ? record : placeholderRecord(id, files.folder);
  });
}
