import { createRootRoute, createRoute, createRouter, redirect } from '@tanstack/react-router';
import { restoreWindowIdentity } from '../api/window-identity.ts';
import { SessionPage } from '../features/session/session-page.tsx';
import { takeReturnAddress } from '../features/sign-in/return-address.ts';
import { NotFoundPage } from '../shared/page/not-found.tsx';
import { CrashPage } from './crash-page.tsx';
import { lazyPage } from './lazy-page.ts';
import { Shell } from './shell/shell.tsx';

/** The router reads `?q=404` as a number. */
const asText = (value: unknown): string | undefined => (value === undefined ? undefined : String(value));

const asPosition = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) && Number(value) > 0 ? Number(value) : undefined;

/** A search hit: the event's number, and the words that matched in it. */
type HitSearch = { at?: number; text?: string };

type SessionSearch = HitSearch & {
  /** The port whose preview the tab goes on to. */
  preview?: string;
  /** A view of the Changes pane. */
  changes?: string;
  /** The changed file that it opens at. */
  path?: string;
  /** What the Files pane shows. */
  file?: string;
  line?: number;
};

const root = createRootRoute();
const standalonePages = [
  createRoute({
    getParentRoute: () => root,
    path: 'sign-in',
    component: lazyPage(() => import('../features/sign-in/sign-in-page.tsx'), 'SignInPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'join',
    component: lazyPage(() => import('../features/sign-in/join-page.tsx'), 'JoinPage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'device',
    component: lazyPage(() => import('../features/sign-in/device-page.tsx'), 'DevicePage'),
  }),
  createRoute({
    getParentRoute: () => root,
    path: 'consent/$request',
    component: lazyPage(() => import('../features/sign-in/consent-page.tsx'), 'ConsentPage'),
  }),
] as const;
const shell = createRoute({ getParentRoute: () => root, id: 'shell', component: Shell });
const getParentRoute = (): typeof shell => shell;

const pages = [
  createRoute({
    getParentRoute,
    path: '/',
    beforeLoad: () => {
      const href = takeReturnAddress();
      return href ? redirect({ href, replace: true }) : redirect({ to: '/inbox', replace: true });
    },
  }),
  createRoute({
    getParentRoute,
    path: 'settings',
    beforeLoad: () => redirect({ to: '/settings/$tab', params: { tab: 'account' }, replace: true }),
  }),
  createRoute({
    getParentRoute,
    path: 'settings/$tab',
    component: lazyPage(() => import('../features/settings/settings-page.tsx'), 'SettingsPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'inbox',
    validateSearch: ({ ask }): { ask?: string } => ({ ask: typeof ask === 'string' ? ask : undefined }),
    component: lazyPage(() => import('../features/inbox/inbox-page.tsx'), 'InboxPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'notifications',
    component: lazyPage(() => import('../features/notifications/notifications-page.tsx'), 'NotificationsPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'sessions',
    component: lazyPage(() => import('../features/overview/overview-page.tsx'), 'OverviewPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'sessions/$sessionId',
    validateSearch: ({ at, text, changes, path, file, line, preview }): SessionSearch => ({
      preview: asText(preview),
      changes: asText(changes)?.trim().toLowerCase() || undefined,
      path: asText(path),
      file: asText(file),
      line: asPosition(line),
      at: asPosition(at),
      text: asText(text),
    }),
    // Links lead here most often. Loaded by itself, it would cost a round trip and some thirty small files.
    component: SessionPage,
  }),
  createRoute({
    getParentRoute,
    path: 'search',
    validateSearch: ({ q }): { q?: string } => ({ q: asText(q) }),
    component: lazyPage(() => import('../features/search/search-page.tsx'), 'SearchPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'usage',
    component: lazyPage(() => import('../features/usage/usage-page.tsx'), 'UsagePage'),
  }),
  createRoute({
    getParentRoute,
    path: 'schedules',
    component: lazyPage(() => import('../features/schedules/schedules-page.tsx'), 'SchedulesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'machines',
    component: lazyPage(() => import('../features/machines/machines-page.tsx'), 'MachinesPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'repos/$repoId/conversations',
    component: lazyPage(() => import('../features/conversations/conversations-page.tsx'), 'ConversationsPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'chats',
    validateSearch: ({ repo }): { repo?: string } => ({ repo: typeof repo === 'string' ? repo : undefined }),
    component: lazyPage(() => import('../features/chat/pages.ts'), 'NewChatPage'),
  }),
  createRoute({
    getParentRoute,
    path: 'chats/$chatId',
    validateSearch: ({ at, text }): HitSearch => ({ at: asPosition(at), text: asText(text) }),
    component: lazyPage(() => import('../features/chat/pages.ts'), 'ChatPage'),
  }),
] as const;

// Before the router reads the address.
restoreWindowIdentity();

export const router = createRouter({
  routeTree: root.addChildren([...standalonePages, shell.addChildren(pages)]),
  basepath: new URL(document.baseURI).pathname,
  defaultPreload: 'intent',
  // No draft, socket or scroll position may carry over from one session or chat to the next.
  defaultRemountDeps: ({ params }) => params,
  defaultErrorComponent: CrashPage,
  defaultNotFoundComponent: NotFoundPage,
});

declare module '@tanstack/react-router' {
  interface Register {
    router: typeof router;
  }
}
