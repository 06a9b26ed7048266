import type { Session } from '@farhand/protocol';
import { z } from 'zod';
import { resolveRepo } from '../repos/find.ts';
import { listSessions as listPage } from '../sessions/list.ts';
import { RepoArgument } from './target.ts';
import { defineTool, type Tool } from './tool.ts';

const MOST_LISTED = 200;

function describe(session: Session): string {
  const heard = session.state === 'starting' ? 'starting' : `live, activity ${session.activity}`;
  const facts = [
    `${session.engine} in ${session.repoName}@${session.runnerName}`,
    session.connectivity === 'online' ? heard : `runner ${session.connectivity}`,
    session.primary && 'primary',
    session.worktree && `in a worktree${session.branch ? ` on ${session.branch}` : ''}`,
    session.watching && 'only watched',
    session.title && `"${session.title}"`,
  ];
  return `${session.id}: ${facts.filter(Boolean).join(', ')}`;
}

export const listSessions: Tool = defineTool({
  name: 'list_sessions',
  description: 'Lists the live sessions, of one repo or of all. It opens none.',
  input: z.object({ repo: RepoArgument }),
  async run(ctx, { repo }) {
    const repoId = repo ? (await resolveRepo(ctx, repo)).id : undefined;
    const { items, next } = await listPage(ctx, { state: 'live', repoId, limit: MOST_LISTED });
    const lines = [...items.map(describe), ...(next ? ['There are more. Name a repo to see its own.'] : [])];
    return {
      ok: true,
      notices: [],
      text: lines.join('\n') || 'No session is live. Reading or sending to a repo opens one.',
    };
  },
});
