import type { Me, Page } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type NavigateOptions, useNavigate, useParams } from '@tanstack/react-router';
import { client } from '../../api/client.ts';
import { useChats, useLiveSessions } from '../../api/queries.ts';
import { useDrivableRepos } from '../../shared/people/access.ts';
import { isAdmin } from '../../shared/people/roles.ts';
import { exportLinks } from '../../shared/sessions/export-links.ts';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { worktreesDialog } from '../../shared/sessions/open-worktrees-dialog.ts';
import { sessionName } from '../../shared/sessions/session-words.ts';
import { keepFocusFromTerminal } from '../../ui/terminal-focus.ts';
import { applyTheme } from '../theme.ts';
import type { Action, ActionGroup } from './shortcuts.ts';

/** A `searchOnly` command is offered only once something is typed. */
export type Command = Action & { id?: string; note?: string; searchOnly?: boolean };
export type CommandGroup = { heading: string; actions: Command[] };

/** Older ones are reached through search. */
const MAX_NAMED = 1000;
const SETTINGS = {
  account: 'Account',
  tokens: 'Tokens',
  'chat-apps': 'Chat apps',
  webhooks: 'Webhooks',
  members: 'Members',
};
const ADMIN_SETTINGS = { org: 'Org', audit: 'Audit log' };

function useNewest<Item>(name: string, getPage: () => Promise<Page<Item>>, enabled: boolean): Item[] | undefined {
  return useQuery({ queryKey: ['palette', name], queryFn: getPage, enabled, refetchInterval: false }).data?.items;
}

/** The shortcuts, and the commands that have no key. The long lists are fetched only once the person types. */
export function useCommands(me: Me, shortcuts: ActionGroup[], isTyping: boolean): CommandGroup[] {
  const navigate = useNavigate();
  const go = (options: NavigateOptions) => (): void => void navigate(options);
  const { sessionId } = useParams({ strict: false });
  const repos = useDrivableRepos() ?? [];
  const live = useLiveSessions().data ?? [];
  const ended =
    useNewest(
      'ended',
      () => client.call('GET /v1/sessions', { query: { limit: MAX_NAMED, state: 'ended' } }),
      isTyping,
    ) ?? [];
  const recentChats = useChats().data ?? [];
  const chats =
    useNewest('chats', () => client.call('GET /v1/chats', { query: { limit: MAX_NAMED } }), isTyping) ?? recentChats;

  const searchOnly: Record<string, Command[]> = {
    Actions: [
      ...repos.map(({ id, name }) => ({ id, label: `Start work in ${name}`, run: () => openStartDialog(id) })),
      ...repos.map(({ id, name }) => ({
        id,
        label: `Tidy up the worktrees of ${name}`,
        run: () => worktreesDialog.set(id),
      })),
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
    actions: [...actions, ...(searchOnly[heading]?.map((command) => ({ ...command, searchOnly: true })) ?? exports)],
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
        searchOnly: session.state === 'ended',
        run: () => {
          keepFocusFromTerminal();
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
