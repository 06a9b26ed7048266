import { Failure } from '@farhand/protocol';
import type { Logger } from 'pino';

export { addRepo, type LocalRepo, listRepos, type RepoSettings, removeRepo } from './repos/registry.ts';
export { type Pairing, readPairing, savePairing } from './state/pairing.ts';

export type LinkState = { state: 'online' } | { state: 'offline'; reason: string };

export interface RunnerOptions {
  home: string;
  runtimeDir: string;
  version: string;
  log: Logger;
  onState?(state: LinkState): void;
}

export interface RunningRunner {
  online: Promise<void>;
  failed: Promise<Failure>;
  stop(): Promise<{ running: number }>;
}

export interface RunnerStatus {
  daemonRunning: boolean;
  sessions: { id: string; engine: string; pid: number; cwd: string }[];
}

export async function startRunner(_options: RunnerOptions): Promise<RunningRunner> {
  throw new Failure('unavailable', 'This build has no runner daemon.');
}

export async function stopSessions(_home: string): Promise<number> {
  return 0;
}

export async function runnerStatus(_home: string): Promise<RunnerStatus> {
  return { daemonRunning: false, sessions: [] };
}
