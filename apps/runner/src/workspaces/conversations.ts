import { type Conversation, Failure } from '@farhand/protocol';
import { quote } from 'shlex';
import { BUILT_IN } from '../engines/catalog.ts';
import type { EndedAt } from '../engines/engine.ts';
import type { Machine } from '../state/machine.ts';
import { listRepos } from './repos.ts';

/** Keeps the listing within one frame of the link. */
const MAX_LISTED = 2000;

/** The conversations held in a registered repo's folder, newest first. */
export async function listConversations(
  { home, env }: Machine,
  cwd: string,
  endedAt?: EndedAt,
): Promise<(Conversation & { file: string })[]> {
  if (!listRepos(home).some(({ path }) => path === cwd)) {
    throw new Failure('repo_not_found', `${cwd} is not a repo on that machine. Run \`farhand repo add\` there.`);
  }
  const all: (Conversation & { file: string })[] = [];
  for (const { name: engine, program, conversations } of BUILT_IN) {
    if (!conversations) continue;
    for (const found of await conversations.list(cwd, env, endedAt)) {
      const words = [program(env), ...conversations.resumeArgs(found.id, found.running !== false)];
      all.push({ ...found, engine, resumeCommand: `cd ${quote(cwd)} && ${words.map(quote).join(' ')}` });
    }
  }
  return all.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, MAX_LISTED);
}
