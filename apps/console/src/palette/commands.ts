import type { Me, Page } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type NavigateOptions, useNavigate, useParams } from '@tanstack/react-router';
import { client } from '../api/client.ts';
import { useChats, useLiveSessions } from '../api/queries.ts';
import { exportLinks } from '../sessions/export-links.ts';
import { sessionName } from '../sessions/session-words.ts';
import { openStartDialog } from '../sessions/start-session.tsx';
import { useDrivableRepos } from '../sharing/access.ts';
import { applyTheme } from '../shell/theme.ts';
import { isAdmin } from '../team/roles.ts';
import { keepKeys } from './keys.ts';
import type { Action, ActionGroup } from './shortcuts.ts';

/** A `deep` one is offered only once something is typed. */
export type Command = Action & { id?: string; note?: string; deep?: boolean };
export type CommandGroup = { heading: string; actions: Command[] };

/** Older ones are reached through search. */
const MOST_NAMED = 1000;
const SETTINGS = { account: 'Account', tokens: 'Tokens', members: 'Members' };
const ADMIN_SETTINGS = { org: 'Org', audit: 'Audit log' };

function useNewest<Item>(name: string, getPage: () => Promise<Page<Item>>, enabled: boolean): Item[] | undefined {
  return useQuery({ queryKey: ['palette', name], queryFn: getPage, enabled, refetchInterval: false }).data?.items;
}

/** The shortcuts, with all that has no key of its own. The long lists are fetched only for someone who `isTyping`. */
export function useCommands(me: Me, shortcuts: ActionGroup[], isTyping: boolean): CommandGroup[] {
  const navigate = useNavigate();
  const go = (options: NavigateOptions) => (): void => void navigate(options);
  const { sessionId } = useParams({ strict: false });
  const repos = useDrivableRepos() ?? [];
  const live = useLiveSessions().data ?? [];
  const ended =
    useNewest(
      'ended',
      () => client.call('GET /v1/sessions', { query: { limit: MOST_NAMED, state: 'ended' } }),
      isTyping,
    ) ?? [];
  const recentChats = useChats().data ?? [];
  const chats =
    useNewest('chats', () => client.call('GET /v1/chats', { query: { limit: MOST_NAMED } }), isTyping) ?? recentChats;

  const deep: Record<string, Command[]> = {
    Actions: [
      ...repos.map(({ id, name }) => ({ id, label: `Start work in ${name}`, run: () => openStartDialog(id) })),
      ...(['system', 'light', 'dark'] as const).map((theme) => ({
        label: `Use the ${theme} theme`,
        run: () => applyTheme(theme),
      })),
    ],
    'Go to': [
      { label: 'Notifications', run: go({ to: '/notifications' }) },
      ...Object.entries({ ...SETTINGS, ...(isAdmin(me) && ADMIN_SETTINGS) }).map(([tab, label]) => ({
        label,
        note: 'Settings',
        run: go({ to: '/settings/$tab', params: { tab } }),
      })),
      ...repos.map(({ id, name }) => ({
        id,
        label: `Conversations in ${name}`,
        run: go({ to: '/repos/$repoId/conversations', params: { repoId: id } }),
      })),
    ],
  };
  const exports = (sessionId ? exportLinks(sessionId) : []).map(({ label, href }) => ({
    label: `Export as ${label}`,
    run: () => Object.assign(document.createElement('a'), { href, download: '' }).click(),
  }));

  const groups = shortcuts.map(({ heading, actions }) => ({
    heading,
    actions: [...actions, ...(deep[heading]?.map((command) => ({ ...command, deep: true })) ?? exports)],
  }));
  const sessions = [...new Map([...live, ...ended].map((session) => [session.id, session])).values()];
  return [
    ...groups,
    {
      heading: 'Sessions',
      actions: sessions.map((session) => ({
        id: session.id,
        label: sessionName(session),
        note: `${session.repoName} on ${session.runnerName}${session.state === 'ended' ? ' · ended' : ''}`,
        deep: session.state === 'ended',
        run: () => {
          keepKeys();
          void navigate({ to: '/sessions/$sessionId', params: { sessionId: session.id } });
        },
      })),
    },
    {
      heading: 'Chats',
      actions: chats.map(({ id, title }) => ({
        id,
        label: title ?? 'New chat',
        run: go({ to: '/chats/$chatId', params: { chatId: id } }),
      })),
    },
  ];
}
