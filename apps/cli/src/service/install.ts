import { join } from 'node:path';
import { serviceEnvironment } from '@farhand/runner';
import { stopDaemon } from '../daemon/stop.ts';
import { ENTRY_FILE } from '../install.ts';
import { serviceOf } from './installed.ts';

/** Replaces what runs now, which sessions survive. Returns what to tell the person, and where a failure shows. */
export async function installService(home: string, what: 'runner' | 'up'): Promise<{ notes: string[]; log: string }> {
  const service = serviceOf(home);
  service.requireManager();
  service.uninstall();
  await stopDaemon(home);
  const log = service.install({
    command: [process.execPath, ENTRY_FILE, what, '--service'],
    env: { ...serviceEnvironment(process.env), FARHAND_HOME: home },
    errorLog: join(home, 'logs', 'service.log'),
  });
  const notes = [
    `Installed ${service.file}. It starts at each login; \`farhand runner uninstall\` removes it.`,
    'It keeps your PATH, proxy and FARHAND_ variables as they are now, and no API key of an agent.',
    ...(process.platform === 'linux'
      ? ['To keep sessions alive after you log out, run `loginctl enable-linger`.']
      : []),
  ];
  return { notes, log };
}
