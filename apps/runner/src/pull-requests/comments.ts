import type { PullRequest, PullRequestComment } from '@farhand/protocol';
import { z } from 'zod';
import type { Forge } from './forge.ts';
import { forgeText, webUrl } from './text.ts';

const MAX_PAGES = 3;
const MAX_COMMENTS = 60;
const MAX_BODY_CHARACTERS = 4000;
const MAX_NAME_CHARACTERS = 500;

const words = z.string().nullish();
/** The three kinds have these fields between them. */
const Written = z.object({
  id: z.number(),
  user: z.object({ login: z.string() }).nullish(),
  body: words,
  html_url: words,
  created_at: words,
  submitted_at: words,
  state: words,
  path: words,
  line: z.int().nullish(),
});

const VERDICTS: Record<string, PullRequestComment['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes_requested',
};

function toComment(kind: string, written: z.infer<typeof Written>): PullRequestComment {
  return {
    id: `${kind}:${written.id}`,
    author: forgeText(written.user?.login ?? 'ghost', MAX_NAME_CHARACTERS),
    body: forgeText(written.body, MAX_BODY_CHARACTERS),
    verdict: VERDICTS[written.state ?? ''] ?? null,
    path: forgeText(written.path, MAX_NAME_CHARACTERS) || null,
    line: written.line ?? null,
    url: webUrl(written.html_url),
    at: written.submitted_at ?? written.created_at ?? '',
  };
}

export async function readComments(
  { gh, path }: Forge,
  number: number,
): Promise<Pick<PullRequest, 'comments' | 'moreComments'>> {
  const kinds = {
    review: `pulls/${number}/reviews`,
    line: `pulls/${number}/comments`,
    talk: `issues/${number}/comments`,
  };
  const lists = await Promise.all(
    Object.entries(kinds).map(async ([kind, below]) => {
      const { items, more } = await gh.list(z.array(Written), `${path}/${below}`, MAX_PAGES);
      // A pending review is its author's draft.
      return { more, comments: items.filter(({ state }) => state !== 'PENDING').map((item) => toComment(kind, item)) };
    }),
  );
  const all = lists
    .flatMap(({ comments }) => comments)
    .filter(({ body, verdict }) => body || verdict)
    .sort((one, other) => one.at.localeCompare(other.at));
  return {
    comments: all.slice(-MAX_COMMENTS),
    moreComments: all.length > MAX_COMMENTS || lists.some(({ more }) => more),
  };
}
