import type { Route } from '../http/route.ts';

export const searchRoutes: Route[] = [];
