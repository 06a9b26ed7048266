import type { PushChanges, Pushed } from '@farhand/protocol';
import { asSeenBy } from '../../identity/as-seen-by.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { withSession } from '../../session/with-session.ts';
import { askInFolder } from './reach.ts';
import { recordWrite } from './record-write.ts';

export async function pushChanges(ctx: MemberContext, sessionId: string, body: PushChanges): Promise<Pushed> {
  const session = await getSessionToDrive(ctx, sessionId);
  const { shown, lease } = body;
  const wanted = {
    ...(shown && { remote: shown.remote, branch: shown.branch, commit: shown.head }),
    ...(lease && { replaced: lease }),
  };
  const write = { action: 'changes.pushed', targetId: sessionId, detail: wanted } as const;
  const { pushId, ...pushed } = await askInFolder(ctx, session, 'review.push', body, write);
  const { remote, branch, commit } = pushed;
  // A repeat changes nothing and has no `pushId`, so the entry of the first push stands for it.
  await recordWrite(ctx, write, { remote, branch, commit, ...(pushId && { pushId }) });
  await withSession(ctx, sessionId, (locked) => locked.announce('branchPushed'));
  return asSeenBy(ctx, session, pushed);
}
