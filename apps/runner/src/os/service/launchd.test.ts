import { expect, it } from 'vitest';
import { launchd } from './launchd.ts';

it('writes an agent that keeps PATH as text, and leaves sessions alive', () => {
  const plist = launchd.render({
    name: 'farhand',
    command: ['/bin/node', 'runner'],
    env: { PATH: '/R&D/<bin>' },
    errorLog: '/log',
  });
  expect(plist).toContain('<key>PATH</key><string>/R&#38;D/&#60;bin&#62;</string>');
  expect(plist).toContain('<key>AbandonProcessGroup</key><true/>');
});
