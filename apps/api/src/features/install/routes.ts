import { Readable } from 'node:stream';
import { clientAddress } from '../../http/client-address.ts';
import { type HttpContext, openRoute, type Route } from '../../http/route.ts';
import { breakIfStalled } from '../../http/stalled.ts';
import type { Services } from '../../session/context.ts';
import { installScript } from './script.ts';

const PIECE_BYTES = 64 * 1024;

/** Views of the one copy, so that a slow reader costs no memory of its own. */
function* piecesOf(bytes: Uint8Array): Generator<Uint8Array> {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) yield bytes.subarray(start, start + PIECE_BYTES);
}

/** Like every answer it is `no-store`, which keeps npm from installing an earlier build from its cache. */
async function sendPackage(services: Services, http: HttpContext): Promise<Response> {
  await services.limits.download(clientAddress(services, http.env.incoming));
  const tarball = await services.ownPackage.tarball();
  breakIfStalled(http.env.outgoing);
  const body = Readable.toWeb(Readable.from(piecesOf(tarball), { highWaterMark: 1 })) as ReadableStream;
  return http.body(body, 200, { 'Content-Type': 'application/gzip', 'Content-Length': String(tarball.length) });
}

export const installRoutes: Route[] = [
  openRoute('GET /install/farhand.tgz', (services, { http }) => sendPackage(services, http)),
  openRoute('GET /install/farhand.sh', async ({ config, ownPackage }, { http }) =>
    http.text(installScript(config.publicUrl, ownPackage.nodeVersion)),
  ),
];
