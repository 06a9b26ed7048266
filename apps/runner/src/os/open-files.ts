import { readdirSync, readlinkSync } from 'node:fs';
import { hasCode } from './files.ts';
import { listProcesses } from './processes.ts';

/** Processes and their descriptors come and go, and other users' are closed to us. */
function ifVisible<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}

/** The real paths that this user's processes have open. Undefined on a system that does not show them. */
export function openFiles(): Set<string> | undefined {
  if (process.platform !== 'linux') return undefined;
  const paths = listProcesses().flatMap(({ pid }) => {
    const folder = `/proc/${pid}/fd`;
    const descriptors = ifVisible(() => readdirSync(folder)) ?? [];
    return descriptors.flatMap((name) => ifVisible(() => readlinkSync(`${folder}/${name}`)) ?? []);
  });
  return new Set(paths);
}
