import { expect, test } from 'vitest';
import { Links } from '../links/links.ts';
import { findAbsences } from './absences.ts';

test('a link that has just closed is no absence, though its row still has the time of the last sweep', async () => {
  const links = Object.assign(new Links(), { nodesChangedAt: 0 });
  const runner = { id: 'laptop', linkVersion: null, lastSeenAt: new Date(Date.now() - 62_000) };
  const tx = { select: () => ({ from: () => ({ where: async () => [runner] }) }) };
  const absences = () => findAbsences({ links, config: { offlineSeconds: 60 } }, tx);
  expect(await absences()).toMatchObject([{ runner }]);
  const link = { runnerId: runner.id, heardAt: Date.now() };
  links.add(link);
  links.remove(link);
  expect(await absences()).toEqual([]);
});
