import { z } from 'zod';
import { OpenPreview, Ports, PreviewLink } from '../ports.ts';
import type { RouteTable } from './spec.ts';

export const PORT_ROUTES = {
  'GET /v1/sessions/{id}/ports': {
    id: 'listPorts',
    summary: "The loopback ports that the workspace's processes listen on, and those that its repo lists",
    result: Ports,
  },
  'POST /v1/sessions/{id}/previews': {
    id: 'openPreview',
    summary: 'An address that opens one of those ports in a browser. It works once, within a minute',
    body: OpenPreview,
    result: PreviewLink,
  },
  'GET /v1/preview-hosts': {
    id: 'checkPreviewHost',
    summary: "For a proxy that gets certificates on demand: 200 if this server made that preview's name, else 404",
    auth: 'none',
    query: z.object({ domain: z.string().max(300) }),
  },
} as const satisfies RouteTable;
