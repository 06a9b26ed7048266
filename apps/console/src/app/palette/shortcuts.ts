import type { Me, Session } from '@farhand/protocol';
import { type NavigateOptions, useNavigate, useParams } from '@tanstack/react-router';
import { useLiveSessions } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { whyNeverDrives } from '../../shared/people/access.ts';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { focusTerminal, keepFocusFromTerminal } from '../../ui/terminal-focus.ts';

/** `keys` are pressed one after the other. `run` is absent where the action does not apply. */
export type Action = { label: string; keys?: string; run?(): void };
export type ActionGroup = { heading: string; actions: Action[] };

function neighbour(sessions: Session[], id: string | undefined, by: 1 | -1): Session | undefined {
  const index = sessions.findIndex((session) => session.id === id);
  return sessions.at(index < 0 ? Math.min(0, by) : (index + by) % sessions.length);
}

/** The one list that the keys, the palette and the sheet of shortcuts all read. */
export function useShortcuts(me: Me, showSheet: () => void): ActionGroup[] {
  const navigate = useNavigate();
  const { sessionId } = useParams({ strict: false });
  const live = useLiveSessions().data ?? [];
  const go = (options: NavigateOptions) => (): void => void navigate(options);

  function open(id: string | undefined, hash?: string): Action['run'] {
    if (!id) return undefined;
    return () => {
      if (hash === 'terminal') focusTerminal();
      else keepFocusFromTerminal();
      void navigate({ to: '/sessions/$sessionId', params: { sessionId: id }, hash, replace: id === sessionId });
    };
  }

  function search(): void {
    void navigate({ to: '/search', search: ({ q }) => ({ q }) });
    document.querySelector<HTMLInputElement>('search input')?.select();
  }

  /** With none left, or no answer, the overview says how things stand. */
  async function openUnread(): Promise<void> {
    const { nextUnread } = await import('../../shared/sessions/unread.ts');
    const next = await nextUnread(sessionId).catch(() => undefined);
    (open(next?.id, 'timeline') ?? go({ to: '/sessions' }))();
  }

  const session = queryClient.getQueryData<Session>(['sessions', sessionId]) ?? live.find(({ id }) => id === sessionId);
  const start = whyNeverDrives(me) ? undefined : () => openStartDialog(session?.repoId);
  return [
    {
      heading: 'This session',
      actions: [
        { label: 'Show changes', keys: 'g d', run: open(sessionId, 'changes') },
        { label: 'Show files', keys: 'g f', run: open(sessionId, 'files') },
        {
          label: 'Show terminal',
          keys: 'g t',
          run: session?.supports.terminal === false ? undefined : open(sessionId, 'terminal'),
        },
        { label: 'Show timeline', keys: 'g l', run: open(sessionId, 'timeline') },
      ],
    },
    {
      heading: 'Actions',
      actions: [
        { label: 'Start work in a new session', keys: 'c', run: start },
        { label: 'Next unread session', keys: 'u', run: openUnread },
        { label: 'Next open session', keys: ']', run: open(neighbour(live, sessionId, 1)?.id) },
        { label: 'Previous open session', keys: '[', run: open(neighbour(live, sessionId, -1)?.id) },
        { label: 'Keyboard shortcuts', keys: '?', run: showSheet },
      ],
    },
    {
      heading: 'Go to',
      actions: [
        { label: 'Inbox', keys: 'g i', run: go({ to: '/inbox' }) },
        { label: 'Sessions', keys: 'g s', run: go({ to: '/sessions' }) },
        { label: 'Chat', keys: 'g c', run: go({ to: '/chats' }) },
        { label: 'Schedules', keys: 'g r', run: go({ to: '/schedules' }) },
        { label: 'Search', keys: '/', run: search },
        { label: 'Usage', keys: 'g u', run: go({ to: '/usage' }) },
        { label: 'Machines', keys: 'g m', run: go({ to: '/machines' }) },
        { label: 'Settings', keys: 'g ,', run: go({ to: '/settings' }) },
      ],
    },
  ];
}
