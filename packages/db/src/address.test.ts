import { expect, it } from 'vitest';
import { parseDatabaseUrl } from './address.ts';

const parse = (url, env = {}) => parseDatabaseUrl(url, { HOME: '/nowhere', ...env });

it.each([
  [' POSTGRESQL://a@db\r\n', { host: 'db', port: 5432, user: 'a', database: 'a', password: undefined }],
  ['postgres://a%40b:p%2F%C3%A9+#?:@x%@db:6/my%20app', { user: 'a@b', password: 'p/é+#?:@x%', database: 'my app' }],
  ['postgres://a@[::1]:6/app', { host: '::1', port: 6 }],
  ['postgres://a@%2Frun%2Fpostgresql/app?sslmode=require', { host: '/run/postgresql', tlsChoices: [false] }],
  ['postgres://a@/app?host=/run/postgresql&port=6', { host: '/run/postgresql', port: 6, database: 'app' }],
  ['postgres://db?user=a@b&password=c+d', { host: 'db', user: 'a@b', password: 'c+d' }],
  [
    'postgres://a@db/app?options=-c%20a%3Db&keepalives=1&search_path=x,%20y',
    { options: '-c a=b -c search_path=x,\\ y' },
  ],
  ['postgres://a@db/app?ssl=true', { tlsChoices: [{ rejectUnauthorized: false }] }],
  ['postgres://a@db/app?sslrootcert=system', { tlsChoices: [{ rejectUnauthorized: true }] }],
])('reads %j', (url, expected) => {
  expect(parse(url)).toMatchObject(expected);
});

it("takes what the URL leaves out from libpq's variables", () => {
  const env = { PGHOST: 'other', PGPORT: '7', PGPASSWORD: 'p', PGSSLMODE: 'disable' };
  expect(parse('postgres://a@db/app', env)).toMatchObject({ host: 'db', port: 7, password: 'p', tlsChoices: [false] });
});

it.each([
  ['postgres://a:hunter2/x@db/app', /not a Postgres URL/],
  ['postgres://a:hunter2@db:0/app', /not a Postgres URL/],
  ['postgres://a:hunter2@one:1,two:2/app', /several hosts/],
  ['postgres://a:hunter2@db/app?sslmode=yes', /sslmode=yes\. Use one of/],
  ['postgres://a:hunter2@db/app?sslmode=verify-ca', /Add sslrootcert/],
  ['postgres://a:hunter2@db/app?sslrootcert=/nowhere/ca', /needs \/nowhere\/ca for sslrootcert.*ENOENT/],
  ['postgres://a:hunter2@db/app?service=x', /has service/],
])('refuses %s, and does not repeat the password', (url, reason) => {
  expect(() => parse(url)).toThrow(reason);
  expect(() => parse(url)).not.toThrow(/hunter2/);
});
