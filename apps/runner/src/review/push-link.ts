import { stripVTControlCharacters } from 'node:util';
import { holdsSecret, WebUrl } from '@farhand/protocol';
import type { Git } from '../git/git.ts';

/** The pages that open a request on GitHub, GitLab, Gitea and Bitbucket. */
const OPENS_REQUEST = /\/(pulls?|merge_requests|pull-requests)(\/new\b|\?create\b)/;
/** Pages that count only where the remote says what they are for: a comparison, or a request that exists. */
const MAY_BE_REQUEST = /\/(compare|new|pulls?|(merge|pull)[_-]?requests?)\b/i;
const NAMES_REQUEST = /\b(create|open|view|visit)\b.*\b(pull|merge) request/i;
const SECRET_PARAMETER = /token|password|secret/i;

function withoutCredentials(address: string): string | undefined {
  if (!WebUrl.safeParse(address).success) return undefined;
  const url = new URL(address);
  url.username = '';
  url.password = '';
  for (const name of [...url.searchParams.keys()]) if (SECRET_PARAMETER.test(name)) url.searchParams.delete(name);
  return holdsSecret(url.href) ? undefined : WebUrl.safeParse(url.href).data;
}

/** The link to a pull or merge request among what the remote printed during a push. */
export function linkIn(printed: string): string | undefined {
  const lines = stripVTControlCharacters(printed)
    .split(/[\r\n]+/)
    .filter((line) => /^remote:\s*\S/.test(line));
  for (const [index, line] of lines.entries()) {
    const link = withoutCredentials(/\bhttps?:\/\/[^\s<>"]+/.exec(line)?.[0] ?? '');
    if (!link) continue;
    const page = link.slice(new URL(link).origin.length);
    const isNamed = [lines[index - 1] ?? '', line].some((words) => NAMES_REQUEST.test(words));
    if (OPENS_REQUEST.test(page) || (isNamed && MAY_BE_REQUEST.test(page))) return link;
  }
  return undefined;
}

/** Among the branch's settings, which git renames and deletes with it. */
const settingFor = (branch: string): string => `branch.${branch}.farhand-link`;

export async function keepLink(git: Git, branch: string, remote: string, link: string): Promise<void> {
  await git.find('config', settingFor(branch), `${remote} ${link}`);
}

export async function keptLink(git: Git, branch: string, remote: string): Promise<string | undefined> {
  const [printedBy, link = ''] = (await git.find('config', '--get', settingFor(branch)))?.split(' ') ?? [];
  return printedBy === remote ? withoutCredentials(link) : undefined;
}
