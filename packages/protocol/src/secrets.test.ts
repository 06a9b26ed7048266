import { expect, it } from 'vitest';
import { maskSecrets } from './secrets.ts';

// Built from parts, so that no scanner takes this file for a leak.
const filler = (length) => 'aB3'.repeat(length).slice(0, length);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

it.each([
  ['sk-ant-', filler(90)],
  ['sk-proj-', filler(60)],
  ['sk-', filler(48)],
  ['ghp_', filler(36)],
  ['github_pat_', filler(82)],
  ['glpat-', filler(20)],
  ['AKIA', filler(16).toUpperCase()],
  ['AIza', filler(35)],
  ['xoxb-', filler(40)],
  ['xapp-1-', `A0123456789-1234567890123-${filler(64)}`],
  ...['', 'bot'].map((prefix) => [`${prefix}7123456789:AA`, `${filler(31)}_-`]),
  ['sk_live_', filler(24)],
  ['npm_', filler(36)],
  ...['fh_', 'fhr_', 'fhs_', 'fhi_', 'fhd_'].map((prefix) => [prefix, `${filler(41)}_-`]),
  ['eyJ', `${filler(20)}.eyJ${filler(30)}.${filler(43)}`],
  [pem('BEGIN'), `\n${filler(64)}\n${pem('END')}`],
])('masks what starts with %s', (prefix, rest) => {
  expect(maskSecrets(`KEY="${prefix}${rest}" next`)).toBe('KEY="[masked]" next');
  expect(maskSecrets(`line\\n${prefix}${rest}`)).toBe('line\\n[masked]');
});

it.each([
  ['postgres://app:hunter2@db:5432/app', 'postgres://app:[masked]@db:5432/app'],
  ['postgres://app:p@ss@db/app', 'postgres://app:[masked]@db/app'],
  ['https://u:$ecr3t@host', 'https://u:[masked]@host'],
  [`https://host/sign-in#code=fhs_${filler(43)}`, 'https://host/sign-in#code=[masked]'],
  [`Deploy with ghp_${filler(30)}…`, 'Deploy with [masked]…'],
  [`\x1b[1;32mghp_${filler(36)}\x1b[0m`, '\x1b[1;32m[masked]\x1b[0m'],
  [`shot_ghp_${filler(36)}.png`, 'shot_[masked].png'],
  [`?next=token%3Dghp_${filler(36)}`, '?next=token%3D[masked]'],
  [`-H "Authorization: Bearer ${filler(30)}"`, '-H "Authorization: Bearer [masked]"'],
  [`AWS_SECRET_ACCESS_KEY=${filler(40)}`, 'AWS_SECRET_ACCESS_KEY=[masked]'],
  [`${pem('BEGIN')}\n${filler(64)}`, '[masked]'],
])('masks only the secret in %s', (text, masked) => {
  expect(maskSecrets(text)).toBe(masked);
});

it.each([
  'risk-proj-assessment-for-the-third-quarter',
  'feature/sk-admin-dashboard-layout-fixes-2',
  'http://localhost:3000/@scope/name',
  'http://localhost:3000?email=me@example.com',
  ...[`\${pw}`, `\${encode(pw)}`, '$PW', '{{pw}}', '#{pw}', '<pw>', '%s'].map((pw) => `https://u:${pw}@host`),
  'fh_fixture-owner',
  'git@example.com:team/app.git',
  'commit 9367cf0a1b2c3d4e5f60718293a4b5c6d7e8f901',
  `if (line === '${pem('BEGIN')}') return parse(rest);`,
])('leaves %s alone', (text) => {
  expect(maskSecrets(text)).toBe(text);
});
