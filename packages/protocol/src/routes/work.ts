import { z } from 'zod';
import { Attachment, AttachmentQuery } from '../attachments.ts';
import { CompletionQuery, Completions } from '../completions.ts';
import { CommitChanges, Committed, Diff, DiffQuery, PushChanges, Pushed } from '../review.ts';
import { SearchQuery, SearchResults } from '../search.ts';
import { UsageQuery, UsageReport } from '../usage.ts';
import type { RouteTable } from './spec.ts';

const ExportQuery = z.object({
  format: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['markdown', 'jsonl']))
    .default('markdown')
    .describe('`markdown` or `jsonl`'),
});

export const WORK_ROUTES = {
  'GET /v1/sessions/{id}/diff': {
    id: 'getDiff',
    summary: 'The changes since the session started, or since the last commit, untracked files included',
    query: DiffQuery,
    result: Diff,
  },
  'POST /v1/sessions/{id}/commit': {
    id: 'commitChanges',
    summary: 'Commit these files and no others. Repeating its id returns the same commit',
    body: CommitChanges,
    result: Committed,
  },
  'POST /v1/sessions/{id}/push': {
    id: 'pushChanges',
    summary: "Push the session's branch, never forced",
    body: PushChanges,
    result: Pushed,
  },
  'POST /v1/sessions/{id}/attachments': {
    id: 'sendAttachment',
    summary: "Put the body, as a file, in the session's private folder on its machine",
    query: AttachmentQuery,
    upload: true,
    result: Attachment,
    status: 201,
  },
  'GET /v1/sessions/{id}/completions': {
    id: 'completeWord',
    summary: "The agent's commands, or the files in its folder, that match a word of a message",
    query: CompletionQuery,
    result: Completions,
  },
  'GET /v1/search': {
    id: 'search',
    summary: 'Search the timelines of the sessions that you may see, newest first',
    query: SearchQuery,
    result: SearchResults,
  },
  'GET /v1/usage': {
    id: 'getUsage',
    summary: 'Tokens and estimated cost of the sessions that you may see, by day, repo, session and model',
    query: UsageQuery,
    result: UsageReport,
  },
  'GET /v1/sessions/{id}/export': {
    id: 'exportSession',
    summary: 'The timeline as a file of Markdown or JSON Lines',
    query: ExportQuery,
  },
} as const satisfies RouteTable;
