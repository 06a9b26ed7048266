import type { Me } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import {
  CalendarClock,
  ChartColumn,
  CircleUser,
  Command,
  Inbox,
  Laptop,
  MessageSquare,
  Plus,
  Search,
  Settings,
  SquareTerminal,
} from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useChats, useInboxCount, useLiveSessions, useRunners } from '../../api/queries.ts';
import { useFresh } from '../../api/use-fresh.ts';
import { whyNeverDrives } from '../../shared/people/access.ts';
import { openStartDialog } from '../../shared/sessions/open-start-dialog.ts';
import { sessionName, sessionStatus } from '../../shared/sessions/session-words.ts';
import { UnreadMark } from '../../shared/sessions/unread-mark.tsx';
import { IconButton } from '../../ui/button.tsx';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { Logo } from '../../ui/logo.tsx';
import { PALETTE_KEYS } from '../palette/keys.ts';
import { openPalette } from '../palette/palette-host.tsx';

const AccountDialog = lazyComponent(async () => (await import('./account-dialog.tsx')).AccountDialog);
const RECENT_CHATS = 8;

function LiveSessions(): ReactNode {
  const sessions = useLiveSessions();
  const fresh = useFresh(sessions);
  if (!sessions.data?.length) return null;
  return (
    <nav aria-label="Open sessions">
      <h2>Open sessions</h2>
      {sessions.data.map((session) => {
        const { tone, label } = sessionStatus(session, fresh);
        return (
          <Link key={session.id} className="nav-item" to="/sessions/$sessionId" params={{ sessionId: session.id }}>
            <span className="dot" data-tone={tone} role="img" aria-label={label} title={label} />
            <span className="clip">{sessionName(session)}</span>
            {session.unread && <UnreadMark />}
            <small className="clip">{session.repoName}</small>
          </Link>
        );
      })}
    </nav>
  );
}

function RecentChats(): ReactNode {
  const { data: chats } = useChats();
  if (!chats?.length) return null;
  return (
    <nav aria-label="Recent chats">
      <h2>Recent chats</h2>
      {chats.slice(0, RECENT_CHATS).map((chat) => (
        <Link key={chat.id} className="nav-item" to="/chats/$chatId" params={{ chatId: chat.id }}>
          <span className="clip">{chat.title ?? 'New chat'}</span>
        </Link>
      ))}
    </nav>
  );
}

/** A column at a desk, and a bar of tabs on a phone. */
export function Sidebar({ me }: { me: Me }): ReactNode {
  const [accountOpen, setAccountOpen] = useState(false);
  const offline = useRunners().data?.filter((runner) => runner.connectivity === 'offline').length ?? 0;
  const waiting = useInboxCount();
  const exact = { exact: true, includeSearch: false };
  return (
    <aside className="sidebar">
      <div className="brand">
        <Logo size={20} />
        <strong className="org-name clip" title={me.org.name}>
          {me.org.name}
        </strong>
        {!whyNeverDrives(me) && (
          <IconButton look="plain" label="Start a session" icon={Plus} onClick={() => openStartDialog()} />
        )}
      </div>
      <nav className="places" aria-label="Main">
        <Link className="nav-item" to="/inbox" activeOptions={exact}>
          <Inbox /> Inbox
          {waiting > 0 && <span className="count">{waiting}</span>}
        </Link>
        <Link className="nav-item" to="/sessions" activeOptions={exact}>
          <SquareTerminal /> Sessions
        </Link>
        <Link className="nav-item" to="/chats" activeOptions={exact}>
          <MessageSquare /> Chat
        </Link>
        <Link className="nav-item" to="/schedules">
          <CalendarClock /> Schedules
        </Link>
        <Link className="nav-item" to="/search" activeOptions={exact}>
          <Search /> Search
        </Link>
        <Link className="nav-item" to="/usage">
          <ChartColumn /> Usage
        </Link>
        <Link className="nav-item" to="/machines">
          <Laptop /> Machines
          {offline > 0 && <small data-tone="warn">{offline} offline</small>}
        </Link>
      </nav>
      <div className="recents">
        <LiveSessions />
        <RecentChats />
      </div>
      <button type="button" className="nav-item wide-only" onClick={openPalette}>
        <Command /> Commands <kbd>{PALETTE_KEYS}</kbd>
      </button>
      <Link className="nav-item wide-only" to="/settings">
        <Settings /> Settings
      </Link>
      <button
        type="button"
        className="nav-item account"
        aria-label={`Account: ${me.user.name}`}
        onClick={() => setAccountOpen(true)}
      >
        <CircleUser />
        <span className="clip wide-only">{me.user.name}</span>
        <span className="narrow-only">Account</span>
      </button>
      {accountOpen && <AccountDialog me={me} onClose={() => setAccountOpen(false)} />}{' '}
    </aside>
  );
}
