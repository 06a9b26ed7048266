import { type SessionRow, sessions } from '@farhand/db';
import type { Session } from '@farhand/protocol';
import { inArray } from 'drizzle-orm';
import { resolveRepo } from '../../fleet/repos/find.ts';
import { transact } from '../../platform/transaction.ts';
import { listSessions } from '../sessions/list.ts';
import { failureOf, standingOf } from './standing.ts';
import { defineTool, type Tool } from './tool.ts';

const MAX_LISTED = 200;

function factsOf(session: Session, row: SessionRow | undefined): string {
  const isHeard = session.connectivity === 'online';
  const facts = [
    `${session.engine} in ${session.repoName}@${session.runnerName}`,
    isHeard ? session.state === 'live' && 'live' : `runner ${session.connectivity}`,
    session.primary && 'primary',
    session.worktree && `in a worktree${session.branch ? ` on ${session.branch}` : ''}`,
    session.watching && 'only watched',
    row && (isHeard ? standingOf(row) : failureOf(row)),
  ];
  return facts.filter(Boolean).join(', ');
}

export const listSessionsTool: Tool = defineTool('list_sessions', {
  async run(ctx, { repo }) {
    const repoId = repo ? (await resolveRepo(ctx, repo)).id : undefined;
    const { items, next } = await listSessions(ctx, { state: 'live', repoId, limit: MAX_LISTED });
    if (items.length === 0) {
      return { ok: true, notices: [], text: 'No session is live. Reading or sending to a repo opens one.' };
    }
    const ids = items.map(({ id }) => id);
    const rows = await transact(ctx, (tx) => tx.select().from(sessions).where(inArray(sessions.id, ids)));
    const rowsById = new Map(rows.map((row) => [row.id, row]));
    const facts = (each: Session): string => factsOf(each, rowsById.get(each.id));
    const describe = (each: Session): string => `${each.id}: ${facts(each)}${each.title ? `, "${each.title}"` : ''}`;
    const more = next ? ['There are more. Name a repo to see its own.'] : [];
    return {
      ok: true,
      notices: [],
      text: [...items.map(describe), ...more].join('\n'),
      summary: more[0] ?? (items.length === 1 ? '1 session is live.' : `${items.length} sessions are live.`),
      listed: items.map((each) => ({ sessionId: each.id, name: each.title ?? each.repoName, facts: facts(each) })),
    };
  },
});
