import { homedir } from 'node:os';
import { type ChatApp, DEFAULT_IDLE_SECONDS, Failure, SignUpMode } from '@farhand/protocol';
import proxyAddr from 'proxy-addr';
import { z } from 'zod';

/** The providers that have an address of their own. */
const CHAT_ADDRESSES = {
  anthropic: 'https://api.anthropic.com/v1',
  openai: 'https://api.openai.com/v1',
  google: 'https://generativelanguage.googleapis.com/v1beta',
};
const ChatProvider = z.enum(['anthropic', 'openai', 'google', 'openai-compatible']);

/** The operator's model for the chat. Nobody else can name a base URL. */
export interface ChatConfig {
  provider: z.infer<typeof ChatProvider>;
  model: string;
  baseUrl: string;
  apiKey?: string;
}

export interface OidcConfig {
  issuer: string;
  clientId: string;
  clientSecret?: string;
  label: string;
  /** An address counts as verified unless the provider says that it is not. */
  trustsEmails: boolean;
}

export interface ServerConfig {
  signUp: SignUpMode;
  oidc?: OidcConfig;
  host: string;
  /** Zero takes any free port. */
  port: number;
  /** The address that people use, with no trailing slash. */
  publicUrl: string;
  /** The origin of previews, with `*` for the first label where each has a name of its own. */
  previewUrl?: string;
  /** Whether the peer at this address may say, in `X-Forwarded-For`, who its client is. */
  isTrustedProxy(address: string, hop: number): boolean;
  idleSeconds: number;
  /** The longest time between two sweeps. */
  sweepSeconds: number;
  /** How long a machine is gone mid-turn before its owner is notified. */
  offlineSeconds: number;
  /** Push services that the operator allows, besides the browsers' own. */
  pushOrigins: string[];
  /** Private hosts that webhooks may be sent to. */
  webhookOrigins: string[];
  /** Where each chat app's API is, with no trailing slash. Only the operator can change them. */
  chatAppUrls: Record<ChatApp, string>;
  /** Private hosts from which an MCP client's document may be fetched. */
  mcpClientOrigins: string[];
  chat?: ChatConfig;
  /** How much of a chat its model is shown. */
  chatContextTokens: number;
  /** Turns `/metrics` on. */
  metricsToken?: string;
  /** The operator's price table. */
  pricesFile?: string;
}

function commaList(text: string): string[] {
  return text.split(',').flatMap((item) => item.trim() || []);
}

const Origins = z
  .string()
  .transform(commaList)
  .transform((hosts) => hosts.map((host) => (host.includes('://') ? host : `https://${host}`)))
  .pipe(z.array(z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin)))
  .default([]);

const ApiUrl = z.url({ protocol: /^https?$/ }).transform((url) => url.replace(/\/+$/, ''));

const Variables = z.object({
  FARHAND_HOST: z.string().default('127.0.0.1'),
  FARHAND_PORT: z.coerce.number().int().min(0).max(65_535).default(4780).describe('a port from 0 to 65535'),
  FARHAND_PUBLIC_URL: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('an address such as https://farhand.example.com'),
  FARHAND_PREVIEW_URL: z
    .string()
    .regex(/^https?:\/\/(\*\.[^*/?#@\s[]+|[^*/?#@\s]+)\/*$/i)
    .pipe(z.url())
    .transform((url) => new URL(url).origin)
    .optional()
    .describe('an address with no path, such as https://*.preview.example.com or https://farhand.example.com:8443'),
  FARHAND_TRUSTED_PROXIES: z
    .string()
    .toLowerCase()
    .default('loopback')
    .transform((list, check) => {
      try {
        return proxyAddr.compile(list === 'none' ? [] : commaList(list));
      } catch (error) {
        check.addIssue(String(error));
        return z.NEVER;
      }
    })
    .describe('addresses or ranges such as 10.0.0.0/8, loopback or uniquelocal, with commas between them, or none'),
  FARHAND_IDLE_SECONDS: z.coerce.number().positive().default(DEFAULT_IDLE_SECONDS).describe('a number above 0'),
  FARHAND_SWEEP_SECONDS: z.coerce.number().positive().default(60).describe('a number above 0'),
  FARHAND_OFFLINE_SECONDS: z.coerce.number().positive().default(60).describe('a number above 0'),
  FARHAND_PUSH_HOSTS: Origins.describe('hosts such as push.example.com, with commas between them'),
  FARHAND_WEBHOOK_HOSTS: Origins.describe('hosts such as hooks.corp.example, with commas between them'),
  FARHAND_SLACK_API_URL: ApiUrl.default('https://slack.com/api').describe('an address such as https://slack.com/api'),
  FARHAND_TELEGRAM_API_URL: ApiUrl.default('https://api.telegram.org').describe(
    'an address such as https://api.telegram.org',
  ),
  FARHAND_MCP_CLIENT_HOSTS: Origins.describe('hosts such as agents.corp.example, with commas between them'),
  FARHAND_CHAT_PROVIDER: z
    .string()
    .toLowerCase()
    .pipe(ChatProvider)
    .optional()
    .describe('anthropic, openai, google or openai-compatible'),
  FARHAND_SIGN_UP: z.string().toLowerCase().pipe(SignUpMode).default('invite').describe('open, invite or closed'),
  FARHAND_OIDC_ISSUER: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('an address such as https://id.example.com'),
  FARHAND_OIDC_CLIENT_ID: z.string().optional(),
  FARHAND_OIDC_CLIENT_SECRET: z.string().optional(),
  FARHAND_OIDC_LABEL: z.string().default('single sign-on'),
  FARHAND_OIDC_TRUST_EMAILS: z.stringbool().default(false).describe('true or false'),
  FARHAND_CHAT_MODEL: z.string().optional(),
  FARHAND_CHAT_BASE_URL: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('an address such as http://127.0.0.1:11434/v1'),
  FARHAND_CHAT_API_KEY: z.string().optional(),
  FARHAND_CHAT_CONTEXT_TOKENS: z.coerce.number().int().min(4000).default(32_000).describe('a whole number from 4000'),
  FARHAND_METRICS_TOKEN: z.string().optional(),
  FARHAND_PRICES: z.string().optional(),
});

function chatConfigOf(variables: z.infer<typeof Variables>): ChatConfig | undefined {
  const {
    FARHAND_CHAT_PROVIDER: provider,
    FARHAND_CHAT_MODEL: model,
    FARHAND_CHAT_BASE_URL: baseUrl,
    FARHAND_CHAT_API_KEY: apiKey,
  } = variables;
  const missing = (name: string): Failure =>
    new Failure(
      'invalid_request',
      `FARHAND_CHAT_${name} is not set, and the other FARHAND_CHAT_ variables need it. Set it, or unset them.`,
    );
  if (!provider && !model && !baseUrl && !apiKey) return undefined;
  if (!provider) throw missing('PROVIDER');
  if (!model) throw missing('MODEL');
  const address = provider === 'openai-compatible' ? baseUrl : (baseUrl ?? CHAT_ADDRESSES[provider]);
  if (!address) throw missing('BASE_URL');
  if (!baseUrl && !apiKey) throw missing('API_KEY');
  // OpenAI's current models take tools together with reasoning only through its own API.
  const isOpenAi = provider === 'openai-compatible' && /(^|\.)api\.openai\.com$/.test(new URL(address).hostname);
  return { provider: isOpenAi ? 'openai' : provider, model, apiKey, baseUrl: address.replace(/\/+$/, '') };
}

function oidcConfigOf(variables: z.infer<typeof Variables>): OidcConfig | undefined {
  const {
    FARHAND_OIDC_ISSUER: issuer,
    FARHAND_OIDC_CLIENT_ID: clientId,
    FARHAND_OIDC_CLIENT_SECRET: clientSecret,
    FARHAND_OIDC_LABEL: label,
    FARHAND_OIDC_TRUST_EMAILS: trustsEmails,
  } = variables;
  if (!issuer && !clientId) return undefined;
  if (issuer && clientId) return { issuer: issuer.replace(/\/+$/, ''), clientId, clientSecret, label, trustsEmails };
  throw new Failure(
    'invalid_request',
    'FARHAND_OIDC_ISSUER and FARHAND_OIDC_CLIENT_ID go together. Set both, or neither.',
  );
}

/** Where this machine itself reaches a server that listens on `host`. */
export function localUrlOf(host: string, port: number): string {
  if (host === '0.0.0.0' || host === '::') return `http://127.0.0.1:${port}`;
  return `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** Whether a browser takes this name to be its own machine. */
export function isLocalName(hostname: string): boolean {
  return /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** Previews are told from the console by the `Host` header, which has no scheme. */
function requireOwnHost(previewUrl: string | undefined, consoleUrls: string[]): void {
  const taken = previewUrl && consoleUrls.find((url) => new URL(url).host === new URL(previewUrl).host);
  if (!taken) return;
  throw new Failure(
    'invalid_request',
    `FARHAND_PREVIEW_URL has the console's own host, ${new URL(taken).host}. Give previews another port or name, since their pages must not run as the console.`,
  );
}

/** Spaces around a value are dropped, and an empty one counts as not set. */
export function readServerConfig(env: NodeJS.ProcessEnv): ServerConfig {
  const names = Variables.keyof().options;
  const parsed = Variables.safeParse(Object.fromEntries(names.map((name) => [name, env[name]?.trim() || undefined])));
  if (!parsed.success) {
    const name = parsed.error.issues[0]?.path[0] as (typeof names)[number];
    const wanted = Variables.shape[name].description;
    // What stands before an @ in an address may be a password.
    const shown = env[name]?.replace(/^(\s*\w+:\/\/)?.*@/s, '$1…@');
    throw new Failure('invalid_request', `${name} is ${JSON.stringify(shown)}. Set it to ${wanted}.`);
  }
  const { FARHAND_HOST: host, FARHAND_PORT: port, FARHAND_PUBLIC_URL, FARHAND_IDLE_SECONDS } = parsed.data;
  const { origin, pathname } = new URL(FARHAND_PUBLIC_URL ?? localUrlOf(host, port));
  const previewUrl = parsed.data.FARHAND_PREVIEW_URL;
  requireOwnHost(previewUrl, [origin, localUrlOf(host, port), localUrlOf('localhost', port)]);
  return {
    host,
    port,
    previewUrl,
    publicUrl: origin + pathname.replace(/\/+$/, ''),
    isTrustedProxy: parsed.data.FARHAND_TRUSTED_PROXIES,
    idleSeconds: FARHAND_IDLE_SECONDS,
    sweepSeconds: parsed.data.FARHAND_SWEEP_SECONDS,
    offlineSeconds: parsed.data.FARHAND_OFFLINE_SECONDS,
    pushOrigins: parsed.data.FARHAND_PUSH_HOSTS,
    webhookOrigins: parsed.data.FARHAND_WEBHOOK_HOSTS,
    chatAppUrls: { slack: parsed.data.FARHAND_SLACK_API_URL, telegram: parsed.data.FARHAND_TELEGRAM_API_URL },
    mcpClientOrigins: parsed.data.FARHAND_MCP_CLIENT_HOSTS,
    signUp: parsed.data.FARHAND_SIGN_UP,
    oidc: oidcConfigOf(parsed.data),
    chat: chatConfigOf(parsed.data),
    chatContextTokens: parsed.data.FARHAND_CHAT_CONTEXT_TOKENS,
    metricsToken: parsed.data.FARHAND_METRICS_TOKEN,
    pricesFile: parsed.data.FARHAND_PRICES?.replace(/^~(?=\/)/, homedir),
  };
}

/** The path of the public address: empty, or such as `/tools/agents`. */
export function basePathOf(config: ServerConfig): string {
  return new URL(config.publicUrl).pathname.replace(/\/$/, '');
}
