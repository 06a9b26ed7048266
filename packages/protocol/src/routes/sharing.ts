import { z } from 'zod';
import { Page } from '../pages.ts';
import { Share } from '../sessions.ts';
import { Person } from '../states.ts';
import type { RouteTable } from './spec.ts';

const ShareChange = Share.pick({ access: true }).extend({
  from: Share.shape.access.nullish().describe('Refuse the change unless this is still their share. Null is none.'),
});

const SessionShares = z.object({
  items: z.array(Share),
  next: z.string().nullable(),
  brief: z
    .string()
    .nullable()
    .describe('What a share also shows of earlier sessions: the brief that this one began from.'),
});

export const SHARING_ROUTES = {
  'GET /v1/sessions/{id}/shares': {
    id: 'listSessionShares',
    summary: 'Who your session is shared with',
    result: SessionShares,
  },
  'PUT /v1/sessions/{id}/shares/{userId}': {
    id: 'shareSession',
    summary: 'Share a session. Driving means running commands on your machine',
    body: ShareChange,
    result: Share,
  },
  'DELETE /v1/sessions/{id}/shares/{userId}': { id: 'unshareSession', summary: 'Take a share back' },
  'GET /v1/repos/{id}/shares': { id: 'listRepoShares', summary: 'Who your repo is shared with', result: Page(Share) },
  'PUT /v1/repos/{id}/shares/{userId}': {
    id: 'shareRepo',
    summary: 'Share a repo. Driving means running commands on your machine',
    body: ShareChange,
    result: Share,
  },
  'DELETE /v1/repos/{id}/shares/{userId}': { id: 'unshareRepo', summary: 'Take a share back' },
  'GET /v1/sessions/{id}/watchers': {
    id: 'listWatchers',
    summary: 'Who has the session open now',
    result: Page(Person),
  },
} as const satisfies RouteTable;
