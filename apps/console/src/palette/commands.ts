import type { Chat, Me, Page, Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { type NavigateOptions, useNavigate, useParams } from '@tanstack/react-router';
import { sessionPath, useChats, useLiveSessions } from '../api/queries.ts';
import { apiUrl, request } from '../api/request.ts';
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

function useNewest<Item>(path: string, enabled: boolean): Item[] | undefined {
  return useQuery({
    queryKey: ['palette', path],
    queryFn: async () => (await request<Page<Item>>('GET', `${path}limit=${MOST_NAMED}`)).items,
    enabled,
    refetchInterval: false,
  }).data;
}

function exportAs(sessionId: string, format: string): void {
  const href = apiUrl(`${sessionPath(sessionId)}/export?format=${format}`).href;
  Object.assign(document.createElement('a'), { href, download: '' }).click();
}

/** The shortcuts, with all that has no key of its own. The long lists are fetched only for someone who `isTyping`. */
export function useCommands(me: Me, shortcuts: ActionGroup[], isTyping: boolean): CommandGroup[] {
  const navigate = useNavigate();
  const go = (options: NavigateOptions) => (): void => void navigate(options);
  const { sessionId } = useParams({ strict: false });
  const repos = useDrivableRepos() ?? [];
  const live = useLiveSessions().data ?? [];
  const ended = useNewest<Session>('sessions?state=ended&', isTyping) ?? [];
  const recentChats = useChats().data ?? [];
  const chats = useNewest<Chat>('chats?', isTyping) ?? recentChats;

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
  const exports = Object.entries({ markdown: 'Markdown', jsonl: 'JSON Lines' }).map(([format, name]) => ({
    label: `Export as ${name}`,
    run: sessionId ? () => exportAs(sessionId, format) : undefined,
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
