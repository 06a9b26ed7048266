import { Failure, maskSecrets, type SessionChanges } from '@farhand/protocol';
import type { MemberContext } from './context.ts';
import { steerSession } from './steer.ts';
import { withSessionToDrive } from './with-session.ts';

/** Everyone who sees the session sees its name, pin and place. */
export async function changeSession(
  ctx: MemberContext,
  id: string,
  { model, mode, ...changes }: SessionChanges,
): Promise<void> {
  await withSessionToDrive(ctx, id, async (session) => {
    if (Object.keys(changes).length === 0 && !model && !mode)
      throw new Failure('invalid_request', 'Nothing would change. Give name, pinned, archived, model or mode.');
    if (changes.archived && session.row.state !== 'ended')
      throw new Failure('conflict', 'That session is still running. Stop it, then archive it.');
    await session.update({ ...changes, name: changes.name === '' ? null : changes.name && maskSecrets(changes.name) });
  });
  if (model || mode) await steerSession(ctx, id, { model, mode });
}
