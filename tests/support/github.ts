import { once } from 'node:events';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { createEmulator } from 'emulate';
import { describeIf, findProgram, INSTALL_TOOLS } from '../ship/support/programs.ts';
import { scratchFolder } from './cli.ts';

const GH = findProgram('gh');
export const TOKENS = { acme: 'token-of-acme', rita: 'token-of-rita' };

type Answer = { status: number; body: unknown };
type Request = { method: string; host: string; path: string };
/** Answers in the emulator's place, or changes what `emulate()` gives. */
export type Override = (emulate: () => Promise<Answer>) => Answer | Promise<Answer>;

export function describeWithGh(name: string, suite: () => void): void {
  describeIf(GH, name, `Run: ${INSTALL_TOOLS}`, suite);
}

/** The `emulate` package's GitHub, behind a socket that gh sends every request to, whatever its host. */
export async function startGitHub() {
  const dir = scratchFolder();
  const logins = Object.keys(TOKENS);
  const emulator = await createEmulator({
    service: 'github',
    port: 0,
    seed: {
      tokens: Object.fromEntries(logins.map((login) => [TOKENS[login], { login, scopes: ['repo'] }])),
      github: { users: logins.map((login) => ({ login })) },
    },
  });
  async function ask(method: string, path: string, authorization: string, body?: string): Promise<Answer> {
    const headers = { authorization, 'content-type': 'application/json' };
    const response = await fetch(emulator.url.replace('localhost', '127.0.0.1') + path, { method, headers, body });
    return { status: response.status, body: await response.json() };
  }

  const requests: Request[] = [];
  const overrides = new Map<RegExp, Override>();
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', headers } = request;
    const path = String(request.url).replace(/^\/api\/v3/, '');
    requests.push({ method, host: String(headers.host), path });
    // A gh that is ended with its runner may leave its request unfinished.
    const sent = await text(request).catch(() => null);
    if (sent === null) return;
    const emulate = () => ask(method, path, String(headers.authorization), sent || undefined);
    const override = [...overrides].find(([pattern]) => pattern.test(`${method} ${path}`))?.[1];
    const { status, body } = await (override ? override(emulate) : emulate());
    const isText = typeof body === 'string';
    response.writeHead(status, { 'content-type': isText ? 'text/plain' : 'application/json' });
    response.end(isText ? body : JSON.stringify(body));
  }
  const answers: Promise<void>[] = [];
  const relay = createServer((request, response) => answers.push(answer(request, response)));
  await once(relay.listen(join(dir, 'relay')), 'listening');
  const [config, bin] = ['config', 'bin'].map((name) => join(dir, name));
  for (const folder of [config, bin]) mkdirSync(folder);
  symlinkSync(String(GH), join(bin, 'gh'));
  symlinkSync(process.execPath, join(bin, 'node'));
  writeFileSync(join(config, 'config.yml'), `version: "1"\nhttp_unix_socket: ${join(dir, 'relay')}\n`);

  function signIn(hosts: Record<string, string> = { 'github.com': TOKENS.acme }): void {
    const entries = Object.entries(hosts).map(
      ([host, token]) => `${host}:\n  user: someone\n  oauth_token: ${token}\n`,
    );
    writeFileSync(join(config, 'hosts.yml'), entries.join(''));
  }
  signIn();

  return {
    /** For the runner. */
    env: { GH_CONFIG_DIR: config, GH_TELEMETRY: '0', PATH: `${bin}:/usr/bin:/bin` },
    /** The folder on that PATH which holds gh. */
    bin,
    /** What gh has asked. */
    requests,
    overrides,
    signIn,
    /** What a person does on GitHub itself. */
    async call(method: string, path: string, body?: object, as = 'acme') {
      const answer = await ask(method, path, `token ${TOKENS[as]}`, JSON.stringify(body));
      if (answer.status >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(answer)}`);
      return answer.body;
    },
    async close() {
      // The look that follows a push may still be asking, and must not find the emulator gone.
      relay.close();
      relay.closeAllConnections();
      await Promise.all(answers);
      await emulator.close();
      rmSync(dir, { recursive: true });
    },
  };
}
export type GitHub = Awaited<ReturnType<typeof startGitHub>>;
