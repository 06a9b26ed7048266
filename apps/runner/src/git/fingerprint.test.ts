import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { fingerprintOf } from './fingerprint.ts';
import { Git } from './git.ts';

const folder = mkdtempSync(join(tmpdir(), 'farhand-fingerprint-'));
const env = {
  PATH: process.env.PATH as string,
  HOME: folder,
  EMAIL: 'a@example.com',
  GIT_AUTHOR_NAME: 'A',
  GIT_COMMITTER_NAME: 'A',
};
const sh = (script: string): string =>
  execFileSync('sh', ['-ec', script], { cwd: folder, env, stdio: 'pipe' }).toString();
afterAll(() => rmSync(folder, { recursive: true }));

it('changes with the files and with nothing else, and writes nothing', async () => {
  sh('git init -q; echo 1 > a; echo built > .gitignore');
  const git = new Git(folder, env);
  let last = await fingerprintOf(git);
  for (const [script, differs] of [
    ['git add .; git commit -qm first', false],
    ['touch a; echo x > built', false],
    ['echo 2 > a; git commit -qam second', true],
    ['git rm -q --cached a', false],
    ['git add a; chmod +x a', true],
    ['rm a; mkdir a; echo 1 > a/b', true],
    ['git add -A; git commit -qm third', false],
    ['mv a c; ln -s c a', true],
    ['git init -q inner; cd inner; echo 1 > x; git add x; git commit -qm x', true],
    ['git add inner; git commit -qm inner', false],
    ['echo 2 > inner/x', true],
    ['rm -rf inner/.git inner/x; mkdir inner/.git', true],
  ] as const) {
    sh(script);
    const stored = (): string => sh('find .git -type f -exec cksum {} +');
    const before = stored();
    const next = await fingerprintOf(git);
    expect(next !== last, script).toBe(differs);
    expect(stored()).toBe(before);
    last = next;
  }
});
