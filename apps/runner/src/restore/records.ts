import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RestoreTarget } from '@farhand/protocol';
import { readJson } from '../checkpoints/store.ts';
import type { RawName } from '../git/names.ts';
import { ifPresent, listFolder, replaceFile } from '../os/files.ts';
import { Contents, type FileState } from './disk.ts';

/** What a restore does to one file. */
export interface Step {
  name: RawName;
  from: FileState;
  to: FileState;
  /** Someone or something else has changed it since. */
  changedSince: boolean;
}

export interface Plan {
  steps: Step[];
  leftAlone: RawName[];
  warnings: string[];
}

export interface RestoreRecord extends Plan {
  id: string;
  folder: string;
  target: RestoreTarget;
  at: number;
}

/**
 * One restore's folder. It has both sides of every step as plain files, so that finishing or reversing it needs nothing
 * of git's. Its record is on disk before the first file changes.
 */
export class RestoreFolder {
  readonly path: string;
  readonly contents: Contents;

  constructor(storePath: string, id: string) {
    this.path = join(storePath, 'restores', id);
    this.contents = new Contents(join(this.path, 'contents'));
  }

  static allIn(storePath: string): RestoreFolder[] {
    return listFolder(join(storePath, 'restores')).map((id) => new RestoreFolder(storePath, id));
  }

  /** For work on the way to a plan. */
  get scratch(): string {
    return join(this.path, 'scratch');
  }

  read(): RestoreRecord | undefined {
    return readJson(join(this.path, 'record.json'));
  }

  begin(record: RestoreRecord): void {
    replaceFile(join(this.path, 'record.json'), JSON.stringify(record));
  }

  /** Zero if it has not finished. */
  finishedAt(): number {
    return Number(ifPresent(() => readFileSync(join(this.path, 'finished'), 'utf8')) ?? 0);
  }

  markFinished(): void {
    replaceFile(join(this.path, 'finished'), String(Date.now()));
  }
}
