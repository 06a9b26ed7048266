import { lookup } from 'node:dns/promises';
import { beforeEach, expect, test, vi } from 'vitest';
import { resolveHost } from './resolve-host.ts';

vi.mock('node:dns/promises', () => {
  const records = (known) => async (name) => known[name] ?? Promise.reject(new Error('ENODATA'));
  return {
    lookup: vi.fn(async () => [{ address: '127.0.0.1', family: 4 }]),
    Resolver: class {
      resolve4 = records({ 'both.test': ['127.0.0.2'] });
      resolve6 = records({ 'both.test': ['::1'], 'six.test': ['::1'] });
    },
  };
});
beforeEach(() => void vi.mocked(lookup).mockClear());

test("a user's name gives all its addresses, and takes none of the system's threads", async () => {
  const six = { address: '::1', family: 6 };
  expect(await resolveHost('both.test', false)).toEqual([{ address: '127.0.0.2', family: 4 }, six]);
  expect(await resolveHost('six.test', false)).toEqual([six]);
  await expect(resolveHost('none.test', false)).rejects.toMatchObject({ code: 'ENOTFOUND' });
  expect(lookup).not.toHaveBeenCalled();
});

test('a listed name takes one thread however many ask at once, and is looked up anew afterwards', async () => {
  await Promise.all([1, 2, 3].map(() => resolveHost('listed.test', true)));
  expect(lookup).toHaveBeenCalledOnce();
  expect(await resolveHost('listed.test', true)).toEqual([{ address: '127.0.0.1', family: 4 }]);
  expect(lookup).toHaveBeenCalledTimes(2);
});
