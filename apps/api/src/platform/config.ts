import { DEFAULT_IDLE_SECONDS, Failure } from '@farhand/protocol';
import { z } from 'zod';

export interface ServerConfig {
  host: string;
  /** Zero takes any free port. */
  port: number;
  /** The address that people use, with no trailing slash. */
  publicUrl: string;
  idleSeconds: number;
}

const Variables = z.object({
  FARHAND_HOST: z.string().default('127.0.0.1'),
  FARHAND_PORT: z.coerce.number().int().min(0).max(65_535).default(4780).describe('a port from 0 to 65535'),
  FARHAND_PUBLIC_URL: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('an address such as https://farhand.example.com'),
  FARHAND_IDLE_SECONDS: z.coerce.number().positive().default(DEFAULT_IDLE_SECONDS).describe('a number above 0'),
});

/** Where this machine itself reaches a server that listens on `host`. */
export function localUrlOf(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://127.0.0.1:${port}`;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Spaces around a value are dropped, and an empty one counts as not set. */
export function readServerConfig(env: NodeJS.ProcessEnv): ServerConfig {
  const names = Variables.keyof().options;
  const parsed = Variables.safeParse(Object.fromEntries(names.map((name) => [name, env[name]?.trim() || undefined])));
  if (!parsed.success) {
    const name = parsed.error.issues[0]?.path[0] as (typeof names)[number];
    const wanted = Variables.shape[name].description;
    throw new Failure('invalid_request', `${name} is ${JSON.stringify(env[name])}. Set it to ${wanted}.`);
  }
  const { FARHAND_HOST: host, FARHAND_PORT: port, FARHAND_PUBLIC_URL, FARHAND_IDLE_SECONDS } = parsed.data;
  const { origin, pathname } = new URL(FARHAND_PUBLIC_URL ?? localUrlOf(host, port));
  return { host, port, publicUrl: origin + pathname.replace(/\/+$/, ''), idleSeconds: FARHAND_IDLE_SECONDS };
}

/** The path of the public address: empty, or such as `/tools/agents`. */
export function basePathOf(config: ServerConfig): string {
  return new URL(config.publicUrl).pathname.replace(/\/$/, '');
}
