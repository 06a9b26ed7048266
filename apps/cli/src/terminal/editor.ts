import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Failure } from '@farhand/protocol';

export interface Edited {
  text: string;
  /** The file stays until `remove`, so that a failure afterwards loses no writing. */
  path: string;
  remove(): void;
}

/** Opens a text in the person's editor. As in git, that is a shell command, such as `code --wait`. */
export function editText(name: string, text: string): Edited {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const folder = mkdtempSync(join(tmpdir(), 'farhand-'));
  const path = join(folder, name);
  const remove = (): void => rmSync(folder, { recursive: true, force: true });
  writeFileSync(path, `${text}\n`);
  const { status, signal } = spawnSync('/bin/sh', ['-c', `${editor} "$1"`, 'sh', path], { stdio: 'inherit' });
  if (status === 0) return { text: readFileSync(path, 'utf8'), path, remove };
  remove();
  const how = signal ?? `code ${status}`;
  throw new Failure('invalid_request', `Your editor (${editor}) ended with ${how}, so nothing was done.`);
}
