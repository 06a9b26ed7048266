import { sep } from 'node:path';

/** Whether `path` is the folder or lies under it, as the two are spelt. */
export function containsPath(folder: string, path: string): boolean {
  return (path + sep).startsWith(folder.endsWith(sep) ? folder : folder + sep);
}
