import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { scratchEnv } from './cli.ts';

/**
 * `git http-backend` on loopback, with one repo, `shop.git`, which declares a submodule. Under `/slow` a request waits
 * for `release()`, and under `/private` it is asked for a password.
 */
export async function startGitRemote(dir: string) {
  mkdirSync(dir, { recursive: true });
  const env = { ...scratchEnv(dir), EMAIL: 'a@example.com', GIT_AUTHOR_NAME: 'A', GIT_COMMITTER_NAME: 'A' };
  const script = `git init -qb main work; cd work; echo shop > README; git add .; git commit -qm Start
    git -c protocol.file.allow=always submodule add -q "$PWD" lib; git commit -qm Lib; git clone -q --bare . ../shop.git`;
  execFileSync('sh', ['-ec', script], { cwd: dir, env });

  const waiting = new Set<() => void>();
  let isReleased = false;
  const server = createServer(async (request, response) => {
    const [, kind, PATH_INFO, QUERY_STRING] = String(request.url).match(/^(\/slow|\/private)?([^?]*)\??(.*)/) ?? [];
    if (kind === '/private') return void response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
    const input = await buffer(request);
    if (kind && !isReleased) {
      await new Promise<void>((resolve) => {
        waiting.add(resolve);
        response.on('close', () => waiting.delete(resolve));
      });
    }
    const cgi = {
      PATH_INFO,
      QUERY_STRING,
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
    };
    const served = { ...env, ...cgi, GIT_PROJECT_ROOT: dir, GIT_HTTP_EXPORT_ALL: '1' };
    const { stdout } = spawnSync('git', ['http-backend'], { input, env: served });
    const head = stdout.subarray(0, stdout.indexOf('\r\n\r\n')).toString();
    const type = head.match(/^Content-Type: (.*)/im)?.[1] ?? 'text/plain';
    response.writeHead(Number(head.match(/^Status: (\d+)/m)?.[1] ?? 200), { 'content-type': type });
    response.end(stdout.subarray(head.length + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as { port: number }).port}`,
    /** How many clients are connected and waiting under `/slow`. */
    waiting: () => waiting.size,
    release(): void {
      isReleased = true;
      for (const resolve of waiting) resolve();
    },
    close(): void {
      server.close().closeAllConnections();
    },
  };
}
