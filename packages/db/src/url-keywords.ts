import { Failure } from '@farhand/protocol';

const URL_PARTS = /^postgres(?:ql)?:\/\/(?:([^:/?]*)(?::([^/]*))?@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/is;
const HOST_AND_PORT = /^(?:\[([^\]]+)\]|([^:]*))(?::(.*))?$/;
/** What fills in for a keyword that the URL leaves out. */
const VARIABLES = {
  host: 'PGHOST',
  port: 'PGPORT',
  user: 'PGUSER',
  password: 'PGPASSWORD',
  dbname: 'PGDATABASE',
  options: 'PGOPTIONS',
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
};

export type Keywords = Record<string, string | undefined>;

/** The message never quotes the URL, which holds a password. */
export function badUrl(problem: string, remedy: string): Failure {
  return new Failure('invalid_request', `DATABASE_URL ${problem}. ${remedy}`);
}

function notAUrl(): Failure {
  const remedy = 'Set it to postgres://USER:PASSWORD@HOST:PORT/NAME, or unset it to use the embedded database.';
  return badUrl('is not a Postgres URL', remedy);
}

/** A `+` is itself, and so is a `%` that begins no escape. */
function decode(text: string): string {
  return text.replace(/(%[0-9a-f]{2})+/gi, (escapes) => Buffer.from(escapes.replaceAll('%', ''), 'hex').toString());
}

/** A URL as libpq's keywords. It is no web URL: it may have a user and no host, and `#` is an ordinary character. */
export function keywordsOf(url: string, env: NodeJS.ProcessEnv): Keywords {
  const [whole, user, password, authority = '', dbname, query = ''] = URL_PARTS.exec(url.trim()) ?? [];
  if (!whole) throw notAUrl();
  const [, bracketed, host = bracketed, port] = HOST_AND_PORT.exec(authority) ?? [];
  const pairs = Object.entries({ user, password, host, port, dbname });
  for (const pair of query.split('&').filter(Boolean)) {
    const [name = '', value] = pair.split(/=(.*)/s);
    if (value === undefined) throw badUrl('has a parameter with no value', 'Write each as NAME=VALUE.');
    if (name === 'ssl') pairs.push(['sslmode', { true: 'require', false: 'disable' }[value] ?? value]);
    else pairs.push([decode(name), value]);
  }
  const keywords: Keywords = {};
  for (const [name, variable] of Object.entries(VARIABLES)) keywords[name] = env[variable] || undefined;
  for (const [name, value] of pairs) if (value) keywords[name] = decode(value);
  if (`${keywords.host}${keywords.port}`.includes(','))
    throw badUrl('names several hosts', 'Name one, such as the address that follows your primary.');
  const number = Number(keywords.port ?? 1);
  if (!Number.isInteger(number) || number < 1 || number > 65_535) throw notAUrl();
  return keywords;
}
