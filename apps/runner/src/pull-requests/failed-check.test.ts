import { expect, it } from 'vitest';
import { endOfLog } from './failed-check.ts';

it('masks a private key that starts before the lines that are kept', () => {
  const key = ['-----BEGIN PRIVATE KEY-----', ...Array(50).fill('K'.repeat(64)), '-----END PRIVATE KEY-----'];
  const after = [...Array(40).fill('building'), '##[error]Failed'];
  expect(endOfLog([...key, ...after].join('\n'))).toBe(['[masked]', ...after].join('\n'));
});
