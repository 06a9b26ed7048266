import { byPlatform } from '../platform.ts';
import { systemTools } from '../system-tools.ts';
import { linux } from './linux.ts';
import { macosSystem } from './macos.ts';
import type { System } from './system.ts';

export type { Listener, RunningProcess, System } from './system.ts';

export const system: System = byPlatform({ linux, macos: macosSystem(systemTools) });
