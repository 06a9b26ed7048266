import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { launchd } from './launchd.ts';
import { Service } from './service.ts';

/** A stand-in for `launchctl`. After `bootout` the label stays for two more calls, and `bootstrap` fails while it does. */
const LAUNCHCTL = `#!/bin/sh
cd "\${0%/*}"
if [ -e leaving2 ]; then rm leaving2 loaded; elif [ -e leaving1 ]; then mv leaving1 leaving2; elif [ -e leaving0 ]; then mv leaving0 leaving1; fi
case $1 in
  bootout) [ -e loaded ] || exit 3; ls leaving* || touch leaving0 ;;
  print) [ -e loaded ] || exit 113 ;;
  bootstrap) [ -e loaded ] && { echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5; }; touch loaded ;;
esac
`;

it("waits for launchd to let go of the label before it loads it again, even if the agent's file was deleted", () => {
  const dir = mkdtempSync(join(tmpdir(), 'farhand-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const program = join(dir, 'launchctl');
  writeFileSync(program, LAUNCHCTL, { mode: 0o755 });
  const service = new Service('farhand', { ...launchd, program, file: () => join(dir, 'agent.plist') });
  const install = () => service.install({ command: ['node'], env: {}, errorLog: join(dir, 'log') });
  const isLoaded = () => existsSync(join(dir, 'loaded'));

  install();
  service.uninstall();
  expect(isLoaded()).toBe(false);
  install();
  rmSync(service.file);
  install();
  expect(isLoaded()).toBe(true);
});
