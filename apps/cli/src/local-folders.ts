// Imported only when it is needed. To import the runner's own index at run time would load all of the runner.
export { owningRepo, worktreeAround } from '@farhand/runner';
