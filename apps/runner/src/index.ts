export { type RunnerOptions, type RunningRunner, startRunner } from './daemon.ts';
export { addEngine, machineEngines, removeEngine } from './engines/custom/commands.ts';
export type { LinkState } from './link/link.ts';
export { addRepo, type LocalRepo, listRepos, type RepoSettings, removeRepo } from './repos/registry.ts';
export { type RunnerStatus, runnerStatus, stopSessions } from './sessions/without-daemon.ts';
export { type Pairing, readPairing, savePairing } from './state/pairing.ts';
