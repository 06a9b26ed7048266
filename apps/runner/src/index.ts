export { type RunningRunner, startRunner } from './daemon.ts';
export { addEngine, machineEngines, removeEngine } from './engines/add-remove.ts';
export { BUILT_IN } from './engines/catalog.ts';
export { engineEnvironment, serviceEnvironment } from './engines/environment.ts';
export { findProgram } from './engines/find-program.ts';
export { locateEngine } from './engines/lookup.ts';
export { type LinkState, TOO_OLD } from './link/link.ts';
export { openSocket } from './link/open-socket.ts';
export { LocalSession } from './local/local-session.ts';
export { selfTest } from './local/self-test.ts';
export { type RunnerStatus, runnerStatus, stopSessions } from './local/without-daemon.ts';
export { SESSION_VARIABLE } from './os/end-tree.ts';
export { processes } from './os/processes.ts';
export { clonesUnderWay } from './roots/clones.ts';
export { findMovedRepo, moveRepo } from './roots/move-repo.ts';
export { addRoot, listRoots, removeRoot, rootProblem } from './roots/roots.ts';
export { issueTicket, withdrawTicket } from './state/tickets.ts';
export { enclosingRepo, owningRepo } from './workspaces/inside.ts';
export {
  addRepo,
  type LocalRepo,
  listRepos,
  type RepoSettings,
  removeRepo,
  requireFolder,
} from './workspaces/repos.ts';
export { worktreeAround } from './workspaces/worktree-records.ts';
