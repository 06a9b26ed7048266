import { Conversation } from '../engines.ts';
import {
  AddedRepo,
  LinkToken,
  LoggedIn,
  MachineLogin,
  PairRunner,
  Repo,
  RevokedRunner,
  Runner,
  RunnerCredential,
} from '../machines.ts';
import { Page } from '../pages.ts';
import { AddCheckout, Checkouts, Clone, StartClone } from '../roots.ts';
import { Session } from '../sessions.ts';
import { Branches, RemoveWorktree, Tidied, TidyPlan, TidyWorktrees, Worktree } from '../worktrees.ts';
import type { RouteTable } from './spec.ts';

export const MACHINE_ROUTES = {
  'GET /v1/runners': {
    id: 'listRunners',
    summary: 'Your runners, and those that hold something shared with you',
    result: Page(Runner),
  },
  'GET /v1/org/runners': {
    id: 'listOrgRunners',
    summary: 'Every runner of the org',
    role: 'admin',
    result: Page(Runner),
  },
  'POST /v1/runners': {
    id: 'pairRunner',
    summary: 'Pair a machine',
    body: PairRunner,
    result: RunnerCredential,
    status: 201,
  },
  'DELETE /v1/runners/{id}': {
    id: 'revokeRunner',
    summary: "Revoke a runner, and its login's token",
    result: RevokedRunner,
  },
  'POST /v1/runners/{id}/remove': { id: 'removeRunner', summary: 'Take a revoked runner off the lists' },
  'GET /v1/runners/{id}/checkouts': {
    id: 'listCheckouts',
    summary: "The checkouts under your machine's roots that are not repos yet",
    result: Checkouts,
  },
  'POST /v1/runners/{id}/repos': {
    id: 'addCheckout',
    summary: "Add a checkout under one of your machine's roots as a repo",
    body: AddCheckout,
    result: AddedRepo,
  },
  'POST /v1/runners/{id}/clones': {
    id: 'startClone',
    summary: "Clone into one of your machine's roots, and add that as a repo",
    body: StartClone,
    result: Clone,
  },
  'DELETE /v1/runners/{id}/clones/{cloneId}': {
    id: 'dismissClone',
    summary: 'Stop a clone, or take one that has ended off the list',
  },
  'POST /v1/logins': {
    id: 'logInMachine',
    summary: 'Pair a machine unless it is paired, and give it a token that ends with it',
    body: MachineLogin,
    result: LoggedIn,
    status: 201,
  },
  'POST /v1/link/token': {
    id: 'createLinkToken',
    auth: 'none',
    summary: "Trade a runner's secret for a link token",
    body: RunnerCredential,
    result: LinkToken,
  },
  'GET /v1/link': {
    id: 'openLink',
    auth: 'none',
    summary: "A runner's link, with its link token as the bearer token",
    status: 101,
  },
  'GET /v1/repos': { id: 'listRepos', summary: 'Your repos, and those shared with you', result: Page(Repo) },
  'GET /v1/repos/{id}/worktrees': {
    id: 'listWorktrees',
    summary: 'The worktrees that Farhand made of a repo',
    result: Page(Worktree),
  },
  'POST /v1/repos/{id}/worktrees/remove': {
    id: 'removeWorktree',
    summary: 'Remove a worktree, keeping its branch',
    body: RemoveWorktree,
    result: Worktree,
  },
  'GET /v1/repos/{id}/worktrees/tidy': {
    id: 'planTidy',
    summary: 'Which worktrees are merged and hold nothing unsaved, after a quick fetch',
    result: TidyPlan,
  },
  'POST /v1/repos/{id}/worktrees/tidy': {
    id: 'tidyWorktrees',
    summary: 'Remove those worktrees, keeping their branches',
    body: TidyWorktrees,
    result: Tidied,
  },
  'GET /v1/repos/{id}/branches': {
    id: 'listBranches',
    summary: "A repo's branches, and the one that a new worktree starts from",
    result: Branches,
  },
  'GET /v1/repos/{id}/conversations': {
    id: 'listConversations',
    summary: "The agents' own conversations in a repo's folder, newest first",
    result: Page(Conversation),
  },
  'POST /v1/repos/{id}/conversations/{conversationId}/watch': {
    id: 'watchConversation',
    summary: 'Follow a conversation read-only, starting no process',
    result: Session,
  },
} as const satisfies RouteTable;
