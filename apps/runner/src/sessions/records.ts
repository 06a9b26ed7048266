import { readFileSync } from 'node:fs';
import { parseJson } from '@farhand/protocol';
import type { SessionRecord } from '../host/contract.ts';
import { ifPresent, listFolder } from '../state/files.ts';
import { sessionFiles, statePath } from '../state/layout.ts';

/** A folder with no record is a launch that was cut off before it started anything. */
export function readRecords(home: string): SessionRecord[] {
  return listFolder(statePath(home, 'sessions')).flatMap((id) => {
    const text = ifPresent(() => readFileSync(sessionFiles(home, id).record, 'utf8'));
    return (parseJson(text ?? '') as SessionRecord | undefined) ?? [];
  });
}
