import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Tenant } from './tenant.ts';

let count = 0;

/** Registers a new checkout in which `script` has run, and commits what that leaves. */
export async function addCheckout(tenant: Tenant, script = 'echo 1 > a') {
  const name = `checkout${++count}`;
  const path = join(tenant.dir, name);
  const shellIn = (cwd: string) => (text: string) =>
    execFileSync('sh', ['-ec', text], { cwd, env: tenant.machine.env, stdio: 'pipe' }).toString().trimEnd();
  const sh = shellIn(path);
  mkdirSync(path);
  sh('git init -qb main; git config user.name Test; git config user.email test@example.com');
  sh(`${script}; git add -A; git commit -q --allow-empty -m Start`);
  const repo = await tenant.addRepo({ name, path });

  /** A shell session, in the repo's own folder unless `settings` say otherwise. */
  async function start(settings = {}) {
    const { id, cwd } = await tenant.api.startSession(repo.id, settings);
    const get = async (rest: string) => (await tenant.api.get(`/v1/sessions/${id}${rest}`)).body;
    return {
      id,
      cwd,
      get,
      sh: shellIn(cwd),
      paths: async (query = '') => (await get(`/diff${query}`)).files.map((file) => file.path),
      post: (action: string, body = {}) =>
        tenant.api.post(`/v1/sessions/${id}/${action}`, { id: randomUUID(), ...body }),
      audited: (action: string) => tenant.api.list('GET /v1/audit', { query: { targetId: id, action } }),
    };
  }
  return { name, path, sh, start };
}

/** A script that commits this content in that file. */
export const commitFile = (file: string, content = file) =>
  `echo ${content} > ${file}; git add ${file}; git commit -qm ${file}`;
