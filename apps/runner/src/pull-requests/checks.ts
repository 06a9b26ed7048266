import type { PullRequestCheck } from '@farhand/protocol';
import { z } from 'zod';
import { CheckRun, explainFailure } from './failed-check.ts';
import type { Forge } from './forge.ts';
import { ForgeRefusal } from './gh.ts';
import { forgeText, webUrl } from './text.ts';

const MAX_PAGES = 5;
const MAX_NAME_CHARACTERS = 200;
/** Each takes more requests. */
const MAX_EXPLAINED = 8;

type State = PullRequestCheck['state'];
const ORDER: State[] = ['failed', 'pending', 'passed', 'skipped'];
/** Any other conclusion, such as `cancelled` or `timed_out`, keeps a pull request from merging as a failure does. */
const STATES: Record<string, State> = { success: 'passed', neutral: 'skipped', skipped: 'skipped', stale: 'skipped' };

const CommitStatus = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
  target_url: z.string().nullish(),
});
const RunsPage = z.object({ check_runs: z.array(CheckRun) }).transform((page) => page.check_runs);
const StatusesPage = z.object({ statuses: z.array(CommitStatus) }).transform((page) => page.statuses);

function toCheck(id: string, name: string, conclusion: string | null, url: string | null): PullRequestCheck {
  const state = conclusion ? (STATES[conclusion] ?? 'failed') : 'pending';
  return { id, name: forgeText(name, MAX_NAME_CHARACTERS), state, conclusion, url, detail: '' };
}

/** `unread` is set if the list is not whole, as with a token that may not read checks. */
async function listOf<Item>(
  { gh, path }: Forge,
  page: z.ZodType<Item[]>,
  below: string,
): Promise<{ items: Item[]; unread?: string }> {
  try {
    const { items, more } = await gh.list(page, `${path}/${below}`, MAX_PAGES);
    return { items, unread: more ? `Only the first ${items.length} were read.` : undefined };
  } catch (error) {
    if (!(error instanceof ForgeRefusal) || error.httpStatus >= 500) throw error;
    // GitHub has nothing for a commit that it does not know.
    return { items: [], unread: [404, 422].includes(error.httpStatus) ? undefined : error.message };
  }
}

/** A commit's check runs and statuses, failed ones first. With `explain`, those say what went wrong. */
export async function readChecks(
  forge: Forge,
  commit: string,
  { explain }: { explain: boolean },
): Promise<{ checks: PullRequestCheck[]; unread: string | null }> {
  const [runs, statuses] = await Promise.all([
    listOf(forge, RunsPage, `commits/${commit}/check-runs`),
    listOf(forge, StatusesPage, `commits/${commit}/status`),
  ]);
  let explained = 0;
  const ofRuns = await Promise.all(
    runs.items.map(async (run) => {
      const check = toCheck(
        // An app may run a check again under the same id.
        `run:${run.id}:${run.completed_at ?? ''}`,
        run.name,
        run.conclusion ?? null,
        webUrl(run.details_url) ?? webUrl(run.html_url),
      );
      if (!explain || check.state !== 'failed') return check;
      return { ...check, detail: await explainFailure(forge, run, { inFull: ++explained <= MAX_EXPLAINED }) };
    }),
  );
  const ofStatuses = statuses.items.map(({ id, context, state, description, target_url }) => ({
    ...toCheck(`status:${id}`, context, state === 'pending' ? null : state, webUrl(target_url)),
    detail: forgeText(description, MAX_NAME_CHARACTERS),
  }));
  const checks = [...ofRuns, ...ofStatuses].sort(
    (one, other) => ORDER.indexOf(one.state) - ORDER.indexOf(other.state) || one.name.localeCompare(other.name),
  );
  return { checks, unread: runs.unread ?? statuses.unread ?? null };
}
