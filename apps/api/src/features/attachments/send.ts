import { randomUUID } from 'node:crypto';
import { type Attachment, Failure, MAX_ATTACHMENT_BYTES, maskSecrets } from '@farhand/protocol';
import { auditAlone } from '../../identity/audit.ts';
import { inBackground } from '../../platform/context.ts';
import type { MemberContext } from '../../session/context.ts';
import { getSessionToDrive } from '../../session/find.ts';
import { requireReachable } from '../../session/process.ts';

/** One piece is on the link at a time, so this is all that a keystroke or a beat can wait behind. */
const PIECE_BYTES = 96 * 1024;

export interface Upload {
  name: string;
  /** Zero if the sender did not say. */
  declaredBytes: number;
  content: AsyncIterable<Buffer>;
}

function requireWithinLimit(bytes: number): void {
  if (bytes <= MAX_ATTACHMENT_BYTES) return;
  throw new Failure(
    'too_large',
    `The file is over the limit of ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB. Send a smaller one.`,
  );
}

/** The last piece is short, and may be empty. */
async function* piecesOf(content: Upload['content']): AsyncGenerator<Buffer> {
  let held = Buffer.alloc(0);
  try {
    for await (const chunk of content) {
      held = Buffer.concat([held, chunk]);
      for (; held.length >= PIECE_BYTES; held = held.subarray(PIECE_BYTES)) yield held.subarray(0, PIECE_BYTES);
    }
  } catch (cause) {
    throw new Failure('invalid_request', 'The upload broke off. Send the file again.', { cause });
  }
  yield held;
}

/** Passes a file on to the machine as it arrives. The server keeps none of it. */
export async function sendAttachment(ctx: MemberContext, sessionId: string, file: Upload): Promise<Attachment> {
  const session = await getSessionToDrive(ctx, sessionId);
  requireWithinLimit(file.declaredBytes);
  await requireReachable(ctx, session, '. Attach the file to a live one.');
  const { runnerId } = session;

  const upload = { sessionId, uploadId: randomUUID() };
  let offset = 0;
  try {
    for await (const piece of piecesOf(file.content)) {
      requireWithinLimit(offset + piece.length);
      await ctx.links.ask(runnerId, 'attachment.write', { ...upload, offset, data: piece.toString('base64') });
      offset += piece.length;
    }
  } catch (error) {
    inBackground(ctx, 'discarding an upload', ctx.links.ask(runnerId, 'attachment.discard', upload));
    throw error;
  }
  await auditAlone(ctx, 'attachment.sent', sessionId, { bytes: offset });
  return ctx.links.ask(runnerId, 'attachment.finish', { ...upload, name: maskSecrets(file.name) });
}
