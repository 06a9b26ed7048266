import { join } from 'node:path';

/**
 * The whole path, since a relative one is read from wherever the agent's last `cd` left it. Bare, a path ends at a space
 * and loses its last characters unless they are ASCII. A `#` begins a range of lines.
 */
export function mention(name: string, folder: string): string | undefined {
  const path = join(folder, name);
  if (/["#]/.test(path)) return undefined;
  return /^[\w./-]*\w$/.test(path) ? `@${path}` : `@"${path}"`;
}
