import { z } from 'zod';
import { PortNumber } from '../ports.ts';
import type { RouteTable } from './spec.ts';

export const FORWARD_ROUTES = {
  'GET /v1/sessions/{id}/forward': {
    id: 'forwardPort',
    summary: "Carry TCP connections to one of the workspace's ports, as `farhand forward` does",
    query: z.object({ port: z.coerce.number().pipe(PortNumber) }),
    status: 101,
  },
} as const satisfies RouteTable;
