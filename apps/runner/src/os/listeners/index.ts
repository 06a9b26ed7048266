import { linux } from './linux.ts';
import { macos } from './macos.ts';
import type { System } from './system.ts';

export type { Listener, RunningProcess, System } from './system.ts';

export const system: System = process.platform === 'linux' ? linux : macos;
