import { basename } from 'node:path/posix';
import { type ChangedPictureQuery, Failure } from '@farhand/protocol';
import { sendMachineFile } from '../../http/machine-file.ts';
import type { HttpContext } from '../../http/route.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSession, getSessionToDrive } from '../../session/find.ts';
import { openInFolder } from '../../session/streams.ts';
import { requireEndedTurn } from '../review/turn.ts';

export async function sendRecordedPicture(
  ctx: MemberContext,
  http: HttpContext,
  id: string,
  ref: string,
): Promise<Response> {
  const session = await getSessionToDrive(ctx, id);
  const { engine, conversationId } = session;
  const file = await openInFolder(ctx, session, { kind: 'picture.recorded', ref, engine, conversationId });
  const name = `picture.${/^image\/(\w+)/.exec(file.mediaType ?? '')?.[1] ?? 'bin'}`;
  return sendMachineFile(ctx, http, { file, name, check: (member) => getSessionToDrive({ ...ctx, ...member }, id) });
}

export async function sendAttachedPicture(
  ctx: MemberContext,
  http: HttpContext,
  id: string,
  name: string,
): Promise<Response> {
  const file = await openInFolder(ctx, await getSessionToDrive(ctx, id), { kind: 'picture.attached', name });
  return sendMachineFile(ctx, http, { file, name, check: (member) => getSessionToDrive({ ...ctx, ...member }, id) });
}

/** Whoever may see the diff may see these. The machine sends only a picture that this view of it lists. */
export async function sendChangedPicture(
  ctx: MemberContext,
  http: HttpContext,
  id: string,
  query: ChangedPictureQuery,
): Promise<Response> {
  const session = await getSession(ctx, id);
  if (query.turn && query.scope) throw new Failure('invalid_request', 'Give a turn or a scope, and not both.');
  await requireEndedTurn(ctx, session, query.turn);
  const file = await openInFolder(ctx, session, { kind: 'picture.changed', ...query });
  const name = basename(query.path);
  return sendMachineFile(ctx, http, { file, name, check: (member) => getSession({ ...ctx, ...member }, id) });
}
