import { z } from 'zod';
import type { RouteTable } from './spec.ts';

const Health = z.object({ ok: z.boolean(), service: z.string() });

export const SERVER_ROUTES = {
  'GET /metrics': {
    id: 'getMetrics',
    auth: 'none',
    summary: "This node's Prometheus metrics, for the operator's token",
  },
  'GET /healthz': { id: 'getHealth', auth: 'none', summary: 'The process is up', result: Health },
  'GET /readyz': {
    id: 'getReadiness',
    auth: 'none',
    summary: 'Postgres answers, and so does Redis if there is one',
    result: Health,
  },
  'GET /v1/ping/socket': { id: 'pingSocket', summary: 'Proves that WebSockets get through', status: 101 },
  'GET /v1/openapi.json': { id: 'getOpenApi', auth: 'none', summary: 'This document' },
  'GET /install/farhand.tgz': { id: 'getPackage', auth: 'none', summary: "This server's own build, as an npm package" },
  'GET /install/farhand.sh': {
    id: 'getInstaller',
    auth: 'none',
    summary: 'A shell script that installs that, and pairs',
  },
} as const satisfies RouteTable;
