import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { serve } from '@hono/node-server';
import { onTestFinished } from 'vitest';
import { consoleApp } from '../../apps/api/src/http/console.ts';

const BUILT = fileURLToPath(new URL('../../apps/console/dist', import.meta.url));
const rename = (text: string) => text.replace(/(-[\w-]{8})\.(js|css)\b/g, '$1-other.$2');

/** Serves another version of the console, with no API behind it: each built file's name ends in `-other`. Gives its port. */
export async function serveOtherConsole(folder: string, basePath: string): Promise<number> {
  mkdirSync(join(folder, 'assets'), { recursive: true });
  const assets = readdirSync(join(BUILT, 'assets')).map((name) => `assets/${name}`);
  for (const name of [...assets, 'index.html', 'icon.svg', 'service-worker.js']) {
    const text = readFileSync(join(BUILT, name), 'utf8').replace('BUILD = {"id":"', '$&other');
    writeFileSync(join(folder, rename(name)), rename(text));
  }
  const app = consoleApp(folder, basePath);
  const fetch = ({ url }: Request) => app.request(url.replace(basePath, ''));
  const server = serve({ fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}
