import { byPlatform } from './platform.ts';
import { linuxTable } from './process-table/linux.ts';
import { macosTable } from './process-table/macos.ts';
import type { ProcessId, ProcessTable } from './process-table/table.ts';
import { systemTools } from './system-tools.ts';

export type { ProcessId };

export const processes: ProcessTable = byPlatform({ linux: linuxTable, macos: macosTable(systemTools) });

export function identify(pid: number): ProcessId {
  return { pid, start: processes.find(pid)?.start ?? 'gone' };
}

export function isRunning(id: ProcessId): boolean {
  return processes.isRunning(id);
}
