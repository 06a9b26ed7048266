import { Failure } from '@farhand/protocol';
import { z } from 'zod';
import type { Forge } from './forge.ts';
import { forgeText } from './text.ts';

const MAX_PART_CHARACTERS = 3000;
const MAX_BRIEF_CHARACTERS = 300;
const LOG_LINES = 60;
/** More than a private key has, so that one which the cut divides is still masked. */
const LINES_BEFORE = 200;
const MAX_KEPT_LOGS = 50;

const words = z.string().nullish();

export const CheckRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: words,
  completed_at: words,
  html_url: words,
  details_url: words,
  app: z.object({ slug: words }).nullish(),
  output: z.object({ title: words, summary: words, text: words, annotations_count: z.int().nullish() }).nullish(),
});
type CheckRun = z.infer<typeof CheckRun>;

const Annotations = z.array(z.object({ path: words, start_line: z.int().nullish(), message: words }));

/** The log of a job that has ended does not change, and may be large. */
const keptLogs = new Map<string, string>();

async function annotationsOf({ gh, path }: Forge, { id }: CheckRun): Promise<string> {
  const annotations = await gh.json(Annotations, `${path}/check-runs/${id}/annotations`);
  return annotations.map((note) => `${note.path}:${note.start_line}: ${note.message}`).join('\n');
}

/** The lines up to the last error. What follows that is the job cleaning up. */
export function endOfLog(log: string): string {
  const lines = log.trimEnd().split('\n');
  const end = lines.findLastIndex((line) => line.includes('##[error]')) + 1 || lines.length;
  const text = lines
    .slice(Math.max(0, end - LOG_LINES - LINES_BEFORE), end)
    .map((line) => line.replace(/^\S+T[\d:.]+Z /, ''));
  const whole = forgeText(text.join('\n'), Number.POSITIVE_INFINITY).split('\n').slice(-LOG_LINES).join('\n');
  return whole.length > MAX_PART_CHARACTERS ? `…${whole.slice(1 - MAX_PART_CHARACTERS)}` : whole;
}

async function logOf({ gh, path }: Forge, { id }: CheckRun): Promise<string> {
  const key = `${gh.host}/${path}/${id}`;
  const log = keptLogs.get(key) ?? endOfLog(await gh.text(`${path}/actions/jobs/${id}/logs`));
  if (keptLogs.size >= MAX_KEPT_LOGS) keptLogs.clear();
  keptLogs.set(key, log);
  return log;
}

function sayUnread(what: string): (error: unknown) => string {
  return (error) => {
    if (error instanceof Failure) return `(Its ${what} could not be read. ${error.message})`;
    throw error;
  };
}

/** What GitHub says of a failed run. A job of GitHub Actions says it only in its log. */
export async function explainFailure(forge: Forge, run: CheckRun, { inFull }: { inFull: boolean }): Promise<string> {
  const { title, summary, text, annotations_count } = run.output ?? {};
  const said = [title, summary, text].filter(Boolean).join('\n');
  if (!inFull) return forgeText(said, MAX_BRIEF_CHARACTERS);
  const parts = await Promise.all([
    said,
    annotations_count ? annotationsOf(forge, run).catch(sayUnread('annotations')) : '',
    run.app?.slug === 'github-actions' ? logOf(forge, run).catch(sayUnread('log')) : '',
  ]);
  return parts
    .map((part) => forgeText(part, MAX_PART_CHARACTERS))
    .filter(Boolean)
    .join('\n\n');
}
