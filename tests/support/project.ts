import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Tenant } from './tenant.ts';

let count = 0;

/** A new repo on the tenant's machine, whose `origin` is a bare repository that has its `main`. `path` is an empty folder for it. */
export async function addProject(
  tenant: Tenant,
  { name = `shop${++count}`, path = undefined, machine = tenant.machine } = {},
) {
  function folder(cwd: string) {
    const git = (...args: string[]) =>
      execFileSync('git', args, { cwd, env: tenant.machine.env, stdio: 'pipe' }).toString().trimEnd();
    const write = (file: string, text: string, mode = 0o644) => writeFileSync(join(cwd, file), text, { mode });
    function commit(file: string, text = `${file}\n`): string {
      write(file, text);
      git('add', '--', file);
      git('commit', `--message=Write ${file}`);
      return git('rev-parse', 'HEAD');
    }
    return { path: cwd, git, write, commit };
  }

  const repo = await machine.addRepo({ name, path });
  const main = folder(repo.path);
  const remote = folder(join(tenant.dir, `${name}.git`));
  if (path) main.git('init', '--initial-branch=main');
  main.git('config', 'user.name', 'Test');
  main.git('config', 'user.email', 'test@example.com');
  if (path) main.commit('README.md');
  main.git('init', '--bare', '--initial-branch=main', remote.path);
  main.git('remote', 'add', 'origin', remote.path);
  main.git('push', '--set-upstream', 'origin', 'main');

  return {
    name,
    repo,
    main,
    remote,
    /** Gives `origin` this address, while git still reaches the bare repository. */
    appearAt(url: string): void {
      main.git('remote', 'set-url', 'origin', url);
      main.git('config', '--add', `url.${remote.path}.insteadOf`, url);
    },
    /** The remote prints these lines at each push. */
    print(...lines: string[]): void {
      remote.write('hooks/post-receive', `#!/bin/sh\ncat <<'END'\n${lines.join('\n')}\nEND\n`, 0o755);
    },
    /** A session in a new worktree on that branch, or in the repo's own folder. */
    async start(worktree?: string, settings: object = {}) {
      const { id } = await tenant.api.startSession(repo.id, { worktree, ...settings });
      const path = `/v1/sessions/${id}`;
      const session = () => tenant.api.call('GET /v1/sessions/{id}', { id });
      return {
        ...folder(String((await session()).cwd)),
        id,
        session,
        diff: () => tenant.api.call('GET /v1/sessions/{id}/diff', { id }),
        push: (body?: object) => tenant.api.post(`${path}/push`, body),
        audited: async (action: string) =>
          (await tenant.api.list('GET /v1/audit', { query: { targetId: id, action } })).map(({ detail }) => detail),
      };
    },
  };
}
