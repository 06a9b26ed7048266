import type { Notice, NoticeCode } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { ArrowRight, CirclePlay, Info, type LucideIcon, Moon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Callout } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';
import type { Tone } from '../../ui/status.tsx';

type Look = { title: string; tone: Tone; icon: LucideIcon };

const LOOKS: Partial<Record<NoticeCode, Look>> = {
  session_opened: { title: 'Session opened', tone: 'busy', icon: CirclePlay },
  previous_session_reaped: { title: 'Previous session reaped', tone: 'muted', icon: Moon },
  previous_session_lost: { title: 'Previous session lost', tone: 'warn', icon: TriangleAlert },
  started_by_teammate: { title: 'Started by a teammate', tone: 'busy', icon: CirclePlay },
  started_by_schedule: { title: 'Started by a schedule', tone: 'busy', icon: CirclePlay },
  session_reaped: { title: 'Session reaped', tone: 'muted', icon: Moon },
  reap_declined: { title: 'Session kept running', tone: 'muted', icon: Info },
  agent_fault: { title: 'Agent fault', tone: 'warn', icon: TriangleAlert },
  messages_returned: { title: 'Messages returned', tone: 'warn', icon: TriangleAlert },
  turn_not_coming: { title: 'No reply will come', tone: 'warn', icon: TriangleAlert },
  draft_saved: { title: 'Draft saved from the terminal', tone: 'muted', icon: Info },
  conversation_forked: { title: 'Conversation forked', tone: 'warn', icon: TriangleAlert },
  continuity_failed: { title: 'Conversation not continued', tone: 'warn', icon: TriangleAlert },
  context_cut: { title: "The model's context is too small", tone: 'warn', icon: TriangleAlert },
  worktree_warning: { title: 'About its worktree', tone: 'warn', icon: TriangleAlert },
  updated_from_base: { title: 'Updated from the base', tone: 'muted', icon: Info },
  merged_into_base: { title: 'Merged', tone: 'good', icon: Info },
};
const PLAIN: Look = { title: 'Notice', tone: 'muted', icon: Info };

export function SessionLink({ sessionId }: { sessionId: string | undefined }): ReactNode {
  if (!sessionId) return null;
  return (
    <Link className="link" to="/sessions/$sessionId" params={{ sessionId }}>
      View session <ArrowRight />
    </Link>
  );
}

/** Drawn only for a `notice` event, so that no agent's words can pass for one. */
export function NoticeCard({ notice, children }: { notice: Notice; children?: ReactNode }): ReactNode {
  return (
    <Callout role="note" {...(LOOKS[notice.code] ?? PLAIN)}>
      {notice.code === 'draft_saved' ? (
        <blockquote className="text">{notice.text}</blockquote>
      ) : (
        <p className="text">
          <Prose>{notice.text}</Prose>
        </p>
      )}
      {children}
    </Callout>
  );
}
