import { accountRoutes } from '../accounts/routes.ts';
import { signInRoutes } from '../accounts/sign-in-routes.ts';
import { askRoutes } from '../asks/routes.ts';
import { attachmentRoutes } from '../attachments/routes.ts';
import { auditRoutes } from '../audit/routes.ts';
import { chatRoutes } from '../chat/routes.ts';
import { conversationRoutes } from '../conversations/routes.ts';
import { exportRoutes } from '../export/routes.ts';
import { healthRoutes } from '../health/routes.ts';
import { mcpRoutes } from '../mcp/routes.ts';
import { messageRoutes } from '../messages/routes.ts';
import { notificationRoutes } from '../notifications/routes.ts';
import { orgRoutes } from '../orgs/routes.ts';
import { repoRoutes } from '../repos/routes.ts';
import { reviewRoutes } from '../review/routes.ts';
import { runnerRoutes } from '../runners/routes.ts';
import { runRoutes } from '../runs/routes.ts';
import { searchRoutes } from '../search/routes.ts';
import { sessionRoutes } from '../sessions/routes.ts';
import { shareRoutes } from '../sharing/routes.ts';
import { terminalRoutes } from '../terminal/routes.ts';
import { toolRoutes } from '../tools/routes.ts';
import { usageRoutes } from '../usage/routes.ts';
import { describeRoutes } from './openapi.ts';
import { openRoute, type Route } from './route.ts';

/** Every route that the server has. */
export const routes: Route[] = [
  ...healthRoutes,
  openRoute('GET /v1/openapi.json', async ({ config }) => describeRoutes(config.publicUrl)),
  ...signInRoutes,
  ...accountRoutes,
  ...orgRoutes,
  ...auditRoutes,
  ...shareRoutes,
  ...runnerRoutes,
  ...repoRoutes,
  ...conversationRoutes,
  ...sessionRoutes,
  ...messageRoutes,
  ...terminalRoutes,
  ...reviewRoutes,
  ...attachmentRoutes,
  ...searchRoutes,
  ...usageRoutes,
  ...exportRoutes,
  ...toolRoutes,
  ...chatRoutes,
  ...runRoutes,
  ...askRoutes,
  ...notificationRoutes,
  ...mcpRoutes,
];
