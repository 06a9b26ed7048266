import { type Continuity, type Notice, shortId } from '@farhand/protocol';
import type { VisibleRepo } from '../../fleet/repos/find.ts';
import { transact } from '../../platform/transaction.ts';
import { formatDuration, formatTime } from '../../platform/wording.ts';
import { lastEvents } from '../../timeline/read.ts';
import type { OrgContext } from '../context.ts';
import type { Active } from './ensure-active.ts';

const CONTINUITY: Record<Continuity, string> = {
  fresh: 'It starts fresh.',
  resumed: 'It resumed the previous conversation.',
  forked: 'It forked the previous conversation, which may be running elsewhere.',
  briefed: 'It starts from a brief of the earlier work, which goes with the first message.',
};

/** A process has appeared on someone's machine, so they are told, and told why the last one had gone. */
export async function openingNotices(
  ctx: OrgContext,
  repo: VisibleRepo,
  { session, interrupted }: Active,
): Promise<Notice[]> {
  const place = session.launch.worktree ? `, in a worktree on the branch ${session.launch.worktree.branch}` : '';
  const what = `Opened ${session.engine} session ${shortId(session.id)} in ${repo.name} on ${repo.runner.name}${place}.`;
  const opened: Notice = {
    code: 'session_opened',
    text: `${what} ${CONTINUITY[session.continuity ?? 'fresh']}`,
    sessionId: session.id,
  };
  if (!interrupted) return [opened];

  const [ended] = await transact(ctx, (tx) => lastEvents(tx, interrupted.id, ['session.ended'], 1));
  if (!ended) return [opened];
  const { reason, idleSeconds = ctx.config.idleSeconds, midTurn, detail } = ended.data;
  const [previous, when, sessionId] = [
    `The previous session, ${shortId(interrupted.id)},`,
    formatTime(new Date(ended.at)),
    interrupted.id,
  ];
  if (reason === 'idle') {
    const text = `${previous} was reaped at ${when}, after it had been idle for ${formatDuration(idleSeconds)}.`;
    return [opened, { code: 'previous_session_reaped', text, sessionId }];
  }
  const turn = midTurn ? ' It was in the middle of a turn, so its work may be unfinished.' : '';
  return [
    opened,
    {
      code: 'previous_session_lost',
      text: `${previous} was lost at ${when}.${detail ? ` ${detail}` : ''}${turn}`,
      sessionId,
    },
  ];
}
