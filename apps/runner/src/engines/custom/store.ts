import { join } from 'node:path';
import { EngineInfo } from '@farhand/protocol';
import { z } from 'zod';
import { listFolder } from '../../state/files.ts';
import { statePath } from '../../state/layout.ts';
import { readSettings } from '../../state/read-settings.ts';

export const CustomEngine = EngineInfo.pick({ name: true, label: true, agent: true }).extend({
  /** The program and its arguments. No shell reads them, and they never leave the machine. */
  command: z.array(z.string()).min(1),
});
export type CustomEngine = z.infer<typeof CustomEngine>;

/** A file each, so that two commands at once cannot lose each other's engine. */
export function customEngineFile(home: string, name: string): string {
  return join(statePath(home, 'engines'), `${name}.json`);
}

export function readCustomEngines(home: string): CustomEngine[] {
  const folder = statePath(home, 'engines');
  const files = listFolder(folder).filter((file) => file.endsWith('.json'));
  const remedy = 'Delete it, then add that engine again.';
  return files.flatMap((file) => readSettings(join(folder, file), CustomEngine, remedy) ?? []);
}
