import { type Conversation, Failure } from '@farhand/protocol';
import { quote } from 'shlex';
import { BUILT_IN } from '../engines/catalog.ts';
import type { EndedAt } from '../engines/engine.ts';
import type { Machine } from '../state/machine.ts';
import { enclosingRepo, findWithin } from './inside.ts';
import { listRepos } from './repos.ts';

/** Keeps the listing within one frame of the link. */
const MAX_LISTED = 2000;

type Listed = Conversation & { file: string; cwd: string };

/** The conversations held in a registered repo, newest first. One in a repo inside it belongs to that one. */
export async function listConversations({ home, env }: Machine, cwd: string, endedAt?: EndedAt): Promise<Listed[]> {
  if (!listRepos(home).some(({ path }) => path === cwd)) {
    throw new Failure('repo_not_found', `${cwd} is not a repo on that machine. Run \`farhand repo add\` there.`);
  }
  const all: Listed[] = [];
  for (const { name: engine, program, conversations } of BUILT_IN) {
    if (!conversations) continue;
    for (const found of await conversations.list(cwd, env, endedAt)) {
      const folder = findWithin(cwd, found.cwd);
      if (!folder || (folder !== cwd && enclosingRepo(home, folder)?.path !== cwd)) continue;
      const words = [program(env), ...conversations.resumeArgs(found.id, found.running !== false)];
      all.push({ ...found, engine, resumeCommand: `cd ${quote(folder)} && ${words.map(quote).join(' ')}` });
    }
  }
  return all.sort((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, MAX_LISTED);
}
