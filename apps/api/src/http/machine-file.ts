import { finished } from 'node:stream/promises';
import { storable } from '@farhand/protocol';
import { breakOff, type OpenedStream } from '@farhand/protocol/streams';
import { RESPONSE_ALREADY_SENT } from '@hono/node-server/utils/response';
import { stayAuthorised } from '../identity/sign-in/stay-authorised.ts';
import type { Member } from '../platform/member.ts';
import type { MemberContext } from '../session/context.ts';
import type { HttpContext } from './route.ts';
import { breakIfStalled } from './stalled.ts';

const PICTURE_TYPE = /^image\/(png|jpeg|gif|webp|avif|bmp|x-icon|svg\+xml)$/;

export interface MachineFile {
  /** With its `size`. */
  file: OpenedStream;
  /** What it is saved as. */
  name: string;
  /** Throws if this member may no longer read it. */
  check(member: Member): Promise<unknown>;
}

/** Whatever the machine calls it, a browser shows it only in an `img`, where nothing runs, and otherwise saves it. */
function headersOf({ file: { size, mediaType = '' }, name }: MachineFile): Record<string, string> {
  const encoded = encodeURIComponent(storable(name)).replace(/['()*]/g, (c) => `%${c.charCodeAt(0).toString(16)}`);
  return {
    'Content-Type': PICTURE_TYPE.test(mediaType) ? mediaType : 'application/octet-stream',
    // With this, a client knows a download that was cut short.
    'Content-Length': String(size ?? 0),
    'Content-Disposition': `attachment; filename="${name.replace(/[^\w. -]/g, '_')}"; filename*=UTF-8''${encoded}`,
    'Content-Security-Policy': "sandbox; default-src 'none'; style-src 'unsafe-inline'",
    'Cross-Origin-Resource-Policy': 'same-origin',
    'X-Content-Type-Options': 'nosniff',
    'Cache-Control': 'no-store',
  };
}

/** Answers with a file as it comes from its machine. A failure part-way, or a loss of access, breaks the connection. */
export function sendMachineFile(ctx: MemberContext, http: HttpContext, download: MachineFile): Response {
  const { outgoing } = http.env;
  const { bytes, size = 0 } = download.file;
  const closed = new AbortController();
  const fail = (): void => void (outgoing.writableEnded || breakOff(outgoing.socket ?? outgoing));
  void finished(outgoing)
    .catch((err: unknown) => ctx.log.debug({ err }, 'a download broke off'))
    .finally(() => {
      closed.abort();
      bytes.destroy();
    });
  outgoing.writeHead(200, headersOf(download));
  if (http.env.incoming.method === 'HEAD') {
    outgoing.end();
    return RESPONSE_ALREADY_SENT;
  }
  void stayAuthorised(ctx, http.req.raw.headers, closed.signal, download.check).then(fail);
  breakIfStalled(outgoing);

  // The last piece waits for the machine's own end, since it may yet find that the file changed while it was read.
  let [count, last]: [number, Buffer | undefined] = [0, undefined];
  outgoing.on('drain', () => bytes.resume());
  bytes.on('data', (piece: Buffer) => {
    count += piece.length;
    if (count > size) bytes.destroy();
    else if (count === size) last = piece;
    else if (!outgoing.write(piece)) bytes.pause();
  });
  finished(bytes.end()).then(() => (count === size ? outgoing.end(last) : fail()), fail);
  return RESPONSE_ALREADY_SENT;
}
