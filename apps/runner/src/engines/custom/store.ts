import { join } from 'node:path';
import { EngineInfo } from '@farhand/protocol';
import { z } from 'zod';
import { statePath } from '../../state/layout.ts';
import { type DamagedFile, readSettingsFolder } from '../../state/read-settings.ts';

export const CustomEngine = EngineInfo.pick({ name: true, label: true, agent: true }).extend({
  /** The program and its arguments. No shell reads them, and they never leave the machine. */
  command: z.array(z.string()).min(1),
  /** It speaks the Agent Client Protocol on its standard streams. */
  acp: z.boolean().optional(),
});
export type CustomEngine = z.infer<typeof CustomEngine>;

/** A file each, so that two commands at once cannot lose each other's engine. */
export function customEngineFile(home: string, name: string): string {
  return join(statePath(home, 'engines'), `${name}.json`);
}

export function readCustomEngines(home: string): { items: CustomEngine[]; damaged: DamagedFile[] } {
  const remedy = 'Its engine is not offered. Add that again with `farhand engine add`, or delete the file.';
  return readSettingsFolder(statePath(home, 'engines'), CustomEngine, remedy);
}
