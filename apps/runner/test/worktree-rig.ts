import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openWorktree } from '../src/workspaces/open-worktree.ts';
import { planWorktree } from '../src/workspaces/plan-worktree.ts';
import { removeWorktree } from '../src/workspaces/remove-worktree.ts';
import { addRepo } from '../src/workspaces/repos.ts';
import { listWorktrees } from '../src/workspaces/worktrees.ts';

/** `save FILE [TEXT]` commits one file. */
const PRELUDE = 'save() { echo "$*" > "$1"; git add "$1"; git commit -qm "$1"; }';

/** For one test: a repo `shop` on `main`, its remote `origin.git`, and a teammate's clone, `theirs`. */
export function worktreeRig() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'farhand-worktrees-')));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, repoPath, theirs] = [join(root, 'home'), join(root, 'shop'), join(root, 'theirs')];
  const env = { HOME: root, PATH: process.env.PATH as string, SHELL: '/bin/sh', GIT_CONFIG_NOSYSTEM: '1' };
  const sh = (cwd: string, script: string): string =>
    execFileSync('sh', ['-ec', `${PRELUDE}\n${script}`], { cwd, env, encoding: 'utf8', stdio: 'pipe' }).trim();
  sh(
    root,
    `printf '[user]\nname=T\nemail=t@example.com\n' > .gitconfig
    git init -q -b main shop; cd shop; save README
    git clone -q --bare . ../origin.git; git remote add origin ${root}/origin.git; git fetch -q
    git clone -q ../origin.git ../theirs`,
  );
  addRepo(home, { path: repoPath, engine: 'shell' }, env);
  const machine = { home, env };
  const busy: string[] = [];
  const repo = { machine, repoPath, busyFolders: () => busy };

  async function start(wanted) {
    const { worktree, notes } = await planWorktree(machine, repoPath, wanted);
    const opened = await openWorktree(machine, repoPath, worktree);
    return { ...opened, launch: worktree, notes: [...notes, ...opened.notes] };
  }
  return {
    ...{ root, home, repoPath, theirs, repo, busy, sh },
    make: (name: string, base?: string) => start({ kind: 'newBranch', name, base }),
    checkOut: (name: string, base?: string) => start({ kind: 'existingBranch', name, base }),
    resume: (branch: string) => openWorktree(machine, repoPath, { branch, create: false }),
    list: () => listWorktrees(repo),
    remove: (name: string, more = {}) => removeWorktree(repo, { name, ...more }),
  };
}
