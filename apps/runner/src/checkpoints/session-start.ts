import { replaceFile } from '../os/files.ts';
import { sessionFiles } from '../state/layout.ts';
import { readJson } from './store.ts';

/** The checkpoint that a session began with, or that the session which it resumes began with. */
export interface SessionStart {
  /** The folder that it is of. */
  folder: string;
  id: string;
  at: number;
}

export function findStart(home: string, sessionId: string): SessionStart | undefined {
  return readJson(sessionFiles(home, sessionId).start);
}

export function saveStart(home: string, sessionId: string, start: SessionStart): void {
  replaceFile(sessionFiles(home, sessionId).start, JSON.stringify(start));
}
