import { accountRoutes } from '../features/accounts/routes.ts';
import { signInRoutes } from '../features/accounts/sign-in-routes.ts';
import { attachmentRoutes } from '../features/attachments/routes.ts';
import { botRoutes } from '../features/bots/routes.ts';
import { chatRoutes } from '../features/chat/routes.ts';
import { commentRoutes } from '../features/comments/routes.ts';
import { completionRoutes } from '../features/completions/routes.ts';
import { exportRoutes } from '../features/export/routes.ts';
import { fileRoutes } from '../features/files/routes.ts';
import { forwardRoutes } from '../features/forward/routes.ts';
import { handOverRoutes } from '../features/hand-over/routes.ts';
import { healthRoutes } from '../features/health/routes.ts';
import { askRoutes } from '../features/inbox/routes.ts';
import { installRoutes } from '../features/install/routes.ts';
import { liveRoute } from '../features/live/routes.ts';
import { runnerRoutes } from '../features/machines/routes.ts';
import { mcpSignInRoutes } from '../features/mcp-sign-in/routes.ts';
import { notificationRoutes } from '../features/notifications/routes.ts';
import { orgRoutes } from '../features/orgs/routes.ts';
import { pictureRoutes } from '../features/pictures/routes.ts';
import { previewRoutes } from '../features/previews/routes.ts';
import { pullRequestRoutes } from '../features/pull-requests/routes.ts';
import { reviewRoutes } from '../features/review/routes.ts';
import { runRoutes } from '../features/runs/routes.ts';
import { scheduleRoutes } from '../features/schedules/routes.ts';
import { searchRoutes } from '../features/search/routes.ts';
import { sessionRoutes } from '../features/sessions/routes.ts';
import { shareRoutes } from '../features/sharing/routes.ts';
import { terminalRoutes } from '../features/terminal/routes.ts';
import { todoRoutes } from '../features/todos/routes.ts';
import { mcpRoutes } from '../features/tools/mcp-routes.ts';
import { toolRoutes } from '../features/tools/routes.ts';
import { usageRoutes } from '../features/usage/routes.ts';
import { webhookRoutes } from '../features/webhooks/routes.ts';
import { describeRoutes } from '../http/openapi.ts';
import { openRoute, type Route } from '../http/route.ts';
import { linkRoute } from './link.ts';

const featureRoutes: Route[] = [
  ...healthRoutes,
  ...installRoutes,
  openRoute('GET /v1/openapi.json', async ({ config }) => describeRoutes(config.publicUrl)),
  ...signInRoutes,
  ...accountRoutes,
  ...orgRoutes,
  ...shareRoutes,
  ...runnerRoutes,
  linkRoute,
  ...sessionRoutes,
  ...terminalRoutes,
  ...reviewRoutes,
  ...fileRoutes,
  ...commentRoutes,
  ...pullRequestRoutes,
  ...attachmentRoutes,
  ...completionRoutes,
  ...previewRoutes,
  ...forwardRoutes,
  ...pictureRoutes,
  ...searchRoutes,
  ...usageRoutes,
  ...exportRoutes,
  ...handOverRoutes,
  ...todoRoutes,
  ...toolRoutes,
  ...chatRoutes,
  ...runRoutes,
  ...scheduleRoutes,
  ...askRoutes,
  ...botRoutes,
  ...notificationRoutes,
  ...webhookRoutes,
  ...mcpRoutes,
  ...mcpSignInRoutes,
];

/** Every route that the server has. */
export const routes: Route[] = [...featureRoutes, liveRoute(featureRoutes)];
