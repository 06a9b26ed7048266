import { serviceEnvironment } from '@farhand/runner';
import { StableNode } from '@farhand/runner/state';
import { stopDaemon } from '../daemon/stop.ts';
import { ENTRY_FILE } from '../install.ts';
import { serviceLog } from '../log.ts';
import { serviceOf } from './installed.ts';

/** Replaces what runs now, which sessions survive. Returns what to tell the person, and where a failure shows. */
export async function installService(home: string, what: 'runner' | 'up'): Promise<{ notes: string[]; log: string }> {
  const service = serviceOf(home);
  service.requireManager();
  service.uninstall();
  await stopDaemon(home);
  const node = new StableNode(home);
  node.install();
  const log = service.install({
    // systemd refuses a program whose own path has a quote in it.
    command: ['/bin/sh', node.launcher, ENTRY_FILE, what, '--service'],
    env: { ...serviceEnvironment(process.env), FARHAND_HOME: home },
    errorLog: serviceLog(home),
  });
  const notes = [
    `Installed ${service.file}. It starts at each login; \`farhand runner uninstall\` removes it.`,
    'It keeps your PATH, proxy and FARHAND_ variables as they are now, and no API key of an agent.',
    ...service.advice,
  ];
  return { notes, log };
}
