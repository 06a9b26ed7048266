import { posix } from 'node:path';
import type { FileQuery } from '@farhand/protocol';
import { sendMachineFile } from '../../http/machine-file.ts';
import type { HttpContext } from '../../http/route.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { openInFolder } from '../../session/streams.ts';

export async function downloadFile(
  ctx: MemberContext,
  http: HttpContext,
  sessionId: string,
  { path }: FileQuery,
): Promise<Response> {
  const session = await getSessionToDrive(ctx, sessionId);
  return sendMachineFile(ctx, http, {
    file: await openInFolder(ctx, session, { kind: 'file', path }),
    name: posix.basename(path),
    check: (member) => getSessionToDrive({ ...ctx, ...member }, sessionId),
  });
}
