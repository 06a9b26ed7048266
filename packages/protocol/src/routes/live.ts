import { z } from 'zod';
import type { RouteTable } from './spec.ts';

export const LIVE_ROUTES = {
  'GET /v1/live': {
    id: 'openLiveSocket',
    summary: "The console's socket. Its frames may change with any version",
    query: z.object({ open: z.string().optional().describe('Channels to open at once, as JSON.') }),
    status: 101,
  },
} as const satisfies RouteTable;
