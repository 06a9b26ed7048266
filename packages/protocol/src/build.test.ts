import { expect, it } from 'vitest';
import { isBehindBuild, isNewerBuild } from './build.ts';

const servers = { id: 'a', version: '0.9.0', linkVersion: 9, time: 100 };

it.each([
  ['the same files, built later', { id: 'a', time: 200 }, 'level'],
  ['an earlier commit of the version', { time: 50 }, 'behind'],
  ['the same commit with other changes', {}, 'behind'],
  ['a later commit of the version', { time: 200 }, 'newer'],
  ['an older link, built later', { linkVersion: 8, time: 200 }, 'behind'],
  ['an older version, built later', { version: '0.2.0', time: 200 }, 'behind'],
  ['a version that sorts earlier as text', { version: '0.10.0', time: 50 }, 'newer'],
])('ranks %s', (_, change, rank) => {
  const build = { ...servers, id: 'b', ...change };
  expect([isBehindBuild(build, servers), isNewerBuild(build, servers)]).toEqual([rank === 'behind', rank === 'newer']);
});
