import { WebUrl } from '@farhand/protocol';
import { z } from 'zod';
import type { Git } from '../git/git.ts';
import type { Forge } from './forge.ts';

/** A pull request as GitHub gives it. */
export const Pull = z.object({
  number: z.int(),
  html_url: WebUrl,
  title: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.boolean().nullish(),
  closed_at: z.string().nullish(),
  merged_at: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string().regex(/^[\da-f]{7,64}$/) }),
  base: z.object({ ref: z.string() }),
});
export type Pull = z.infer<typeof Pull>;

/** All that a branch of this name has had, newest first. */
export async function listPulls({ gh, path, head }: Forge): Promise<Pull[]> {
  const pulls = await gh.json(z.array(Pull), `${path}/pulls?${new URLSearchParams({ head, state: 'all' })}`);
  return pulls.filter((pull) => head.endsWith(`:${pull.head.ref}`)).sort((one, other) => other.number - one.number);
}

export function openAmong(pulls: Pull[], { target }: Forge): Pull | undefined {
  const open = pulls.filter(({ state }) => state === 'open');
  return open.find(({ base }) => base.ref === target.base) ?? open[0];
}

/** The open one, or else the last. One that was closed before this branch was made is of an earlier branch of its name. */
export async function findPull(git: Git, forge: Forge): Promise<Pull | undefined> {
  const pulls = await listPulls(forge);
  const pull = openAmong(pulls, forge) ?? pulls[0];
  if (!pull?.closed_at || pull.state === 'open') return pull;
  const format = ['--no-show-signature', '--date=unix', '--format=%H %gd'];
  const reflog = (await git.find('log', '--walk-reflogs', ...format, `refs/heads/${pull.head.ref}`, '--')) ?? '';
  const madeAt = Number(/\{(\d+)}$/.exec(reflog)?.[1] ?? 0) * 1000;
  return Date.parse(pull.closed_at) >= madeAt || reflog.includes(pull.head.sha) ? pull : undefined;
}
