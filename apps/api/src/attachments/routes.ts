import type { Route } from '../http/route.ts';

export const attachmentRoutes: Route[] = [];
