import { userInfo } from 'node:os';
import { Failure } from '@farhand/protocol';
import { type Tls, tlsChoices } from './tls-choices.ts';
import { badUrl, type Keywords, keywordsOf } from './url-keywords.ts';

const DEFAULT_PORT = 5432;
const CONNECT_TIMEOUT_SECONDS = 5;
/** Keywords of libpq's that are for the client. Any other is a setting of the server's, such as `statement_timeout`. */
const FOR_CLIENT =
  /^(host|port|user|password|dbname|options|connect_timeout|ssl.*|channel_binding|require_auth|target_session_attrs|(fallback_)?application_name|client_encoding|keepalives.*|tcp_user_timeout|gss.*|krbsrvname|load_balance_hosts|uselibpqcompat)$/;
/** To ignore one of these would connect elsewhere, or less safely, than was asked. */
const UNSUPPORTED = /^(hostaddr|service|passfile|requirepeer|requiressl|sslcrldir|replication)=|^gssencmode=require$/;
const NO_TLS = /does not support SSL|SSL_NOT_SUPPORTED/i;

/** What `DATABASE_URL` says, as libpq reads it. Each driver is given these fields, and never the URL. */
export interface DatabaseAddress {
  /** A name, an address, or the folder of a Unix socket. */
  host: string;
  port: number;
  user: string;
  password: string | undefined;
  database: string;
  /** The server's command-line options, such as `-c statement_timeout=5s`. */
  options: string;
  connectTimeoutSeconds: number;
  tlsChoices: Tls[];
  keywords: Keywords;
}

export function parseDatabaseUrl(url: string, env: NodeJS.ProcessEnv = process.env): DatabaseAddress {
  const keywords = keywordsOf(url, env);
  const given = Object.entries(keywords).filter(([, value]) => value !== undefined);
  const [unsupported] = given.find((pair) => UNSUPPORTED.test(pair.join('='))) ?? [];
  if (unsupported) throw badUrl(`has ${unsupported}, which Farhand does not support`, 'Leave it out.');
  const connectTimeoutSeconds = Number(keywords.connect_timeout ?? CONNECT_TIMEOUT_SECONDS);
  if (!Number.isInteger(connectTimeoutSeconds)) throw badUrl('has a bad connect_timeout', 'Give whole seconds.');
  const settings = given.flatMap((pair) =>
    FOR_CLIENT.test(pair[0]) ? [] : `-c ${pair.join('=').replace(/[\\\s]/g, '\\$&')}`,
  );
  const user = keywords.user ?? userInfo().username;
  return {
    host: keywords.host ?? 'localhost',
    port: Number(keywords.port ?? DEFAULT_PORT),
    user,
    password: keywords.password,
    database: keywords.dbname ?? user,
    options: [keywords.options ?? [], ...settings].flat().join(' '),
    connectTimeoutSeconds: Math.max(connectTimeoutSeconds, 0),
    tlsChoices: tlsChoices(keywords, env.HOME),
    keywords,
  };
}

/** The host and port as a URL has them. */
export function placeOf({ host, port }: DatabaseAddress): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export const POOLER_REMEDY =
  'Point DATABASE_URL at Postgres itself, and not at a pooler that drops start-up parameters, as PgBouncer does.';

function cannotUse(address: DatabaseAddress, errors: NodeJS.ErrnoException[]): Failure {
  const reasons = errors.map(({ message, code }) => message || code || '');
  const telling = reasons.filter((reason) => reasons.length === 1 || !NO_TLS.test(reason));
  const why = [...new Set(telling)].join('; ');
  const remedy = /unsupported startup parameter/.test(why)
    ? POOLER_REMEDY
    : 'Check DATABASE_URL, and that Postgres is running.';
  const message = `Cannot use the database at ${placeOf(address)}/${address.database} (${why}). ${remedy}`;
  return new Failure('unavailable', message, { cause: errors.at(-1) });
}

/** Gives the first of the ways, with TLS or without, for which `open` succeeds. A bad address fails in one line. */
export async function openFirst<Pool>(address: DatabaseAddress, open: (tls: Tls) => Promise<Pool>): Promise<Pool> {
  const errors: NodeJS.ErrnoException[] = [];
  for (const tls of address.tlsChoices) {
    try {
      return await open(tls);
    } catch (error) {
      errors.push(error as NodeJS.ErrnoException);
      if (errors.at(-1)?.code === 'CONNECT_TIMEOUT') break;
    }
  }
  throw cannotUse(address, errors);
}
