import type { Git } from './git.ts';
import type { Entry } from './index-copy.ts';
import { fieldsOf, type RawName } from './names.ts';

/** One name in two trees. A side that lacks it is undefined. */
export interface Difference {
  name: RawName;
  from?: Entry;
  to?: Entry;
}

/** The two sides of a line of `--raw` output. */
export function sidesOf(line: string): Pick<Difference, 'from' | 'to'> {
  const [fromMode, toMode, fromId, toId] = line.slice(1).split(' ');
  const entry = (mode?: string, id?: string): Entry | undefined => (mode === '000000' ? undefined : `${mode} ${id}`);
  return { from: entry(fromMode, fromId), to: entry(toMode, toId) };
}

/** Only names in git's folder. A rename is two differences. */
export async function diffTrees(git: Git, from: string, to: string): Promise<Difference[]> {
  const flags = ['-r', '-z', '--no-renames', '--ignore-submodules=none', '--relative'];
  const fields = fieldsOf(await git.run(['-c', 'core.fsmonitor=false', 'diff-tree', ...flags, from, to, '--']));
  return fields.flatMap((line, at) => (at % 2 === 0 ? { name: fields[at + 1] ?? '', ...sidesOf(line) } : []));
}
