import { readdirSync, readlinkSync } from 'node:fs';
import { hasCode } from './files.ts';
import { byPlatform } from './platform.ts';
import { allPids } from './process-table/linux.ts';
import { systemTools } from './system-tools.ts';

/** Processes and their descriptors come and go, and other users' are closed to us. */
function ifVisible<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return undefined;
    throw error;
  }
}

function openOnLinux(): Set<string> {
  const paths = allPids().flatMap((pid) => {
    const folder = `/proc/${pid}/fd`;
    const descriptors = ifVisible(() => readdirSync(folder)) ?? [];
    return descriptors.flatMap((name) => ifVisible(() => readlinkSync(`${folder}/${name}`)) ?? []);
  });
  return new Set(paths);
}

/** The real paths that this user's processes have open. Undefined on a system that does not show them. */
export function openFiles(): Set<string> | undefined {
  return byPlatform({ linux: openOnLinux, macos: undefined })?.();
}

/** Whether a process of this user's has this real path open. On macOS that takes a while, so it is never polled. */
export function isOpen(path: string): boolean {
  return openFiles()?.has(path) ?? systemTools.runBlocking('/usr/sbin/lsof', ['-t', '--', path]).trim() !== '';
}
