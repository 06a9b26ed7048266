import type { Session } from '@farhand/protocol';
import { resolveRepo } from '../../fleet/repos/find.ts';
import { listSessions } from '../sessions/list.ts';
import { defineTool, type Tool } from './tool.ts';

const MAX_LISTED = 200;

function factsOf(session: Session): string {
  const heard = session.state === 'starting' ? 'starting' : `live, activity ${session.activity}`;
  const facts = [
    `${session.engine} in ${session.repoName}@${session.runnerName}`,
    session.connectivity === 'online' ? heard : `runner ${session.connectivity}`,
    session.primary && 'primary',
    session.worktree && `in a worktree${session.branch ? ` on ${session.branch}` : ''}`,
    session.watching && 'only watched',
  ];
  return facts.filter(Boolean).join(', ');
}

function describe(session: Session): string {
  return `${session.id}: ${factsOf(session)}${session.title ? `, "${session.title}"` : ''}`;
}

export const listSessionsTool: Tool = defineTool('list_sessions', {
  async run(ctx, { repo }) {
    const repoId = repo ? (await resolveRepo(ctx, repo)).id : undefined;
    const { items, next } = await listSessions(ctx, { state: 'live', repoId, limit: MAX_LISTED });
    if (items.length === 0) {
      return { ok: true, notices: [], text: 'No session is live. Reading or sending to a repo opens one.' };
    }
    const more = next ? ['There are more. Name a repo to see its own.'] : [];
    return {
      ok: true,
      notices: [],
      text: [...items.map(describe), ...more].join('\n'),
      summary: more[0] ?? (items.length === 1 ? '1 session is live.' : `${items.length} sessions are live.`),
      listed: items.map((each) => ({ sessionId: each.id, name: each.title ?? each.repoName, facts: factsOf(each) })),
    };
  },
});
