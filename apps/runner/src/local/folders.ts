// The CLI asks these of its folder, without loading the rest of the runner.
export { owningRepo } from '../workspaces/inside.ts';
export { worktreeAround } from '../workspaces/worktree-records.ts';
