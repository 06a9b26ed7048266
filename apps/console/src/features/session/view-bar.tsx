import type { Session, Usage } from '@farhand/protocol';
import { Gauge } from 'lucide-react';
import type { ReactNode } from 'react';
import { Watchers } from '../../shared/people/people.tsx';
import { LinkStatus } from '../../shared/timeline/link-status.tsx';
import type { TimelineState } from '../../shared/timeline/timeline.ts';
import type { StatusWords } from '../../ui/status.tsx';
import { ExportMenu } from './export-menu.tsx';
import { OpenShellButton } from './lazy-parts.ts';
import type { Layout, View } from './use-layout.ts';

const VIEWS: Record<View, string> = {
  timeline: 'Timeline',
  both: 'Both',
  terminal: 'Terminal',
  changes: 'Changes',
  files: 'Files',
};
const TOKENS: [keyof Usage, string][] = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Read from cache'],
  ['cacheWrite', 'Written to cache'],
];
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });

function TokenUsage({ usage }: { usage: Usage }): ReactNode {
  const total = TOKENS.reduce((sum, [key]) => sum + usage[key], 0);
  if (total === 0) return null;
  const summary = `${COMPACT.format(total)} tokens`;
  return (
    <details className="usage" onBlur={({ currentTarget }) => currentTarget.removeAttribute('open')}>
      <summary aria-label={summary}>
        <Gauge /> <span className="wide-only">{summary}</span>
      </summary>
      <dl>
        {TOKENS.map(([key, label]) => (
          <div key={key}>
            <dt>{label}</dt>
            <dd>{usage[key].toLocaleString()}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}

/** Why no new events will come, although the server is connected. */
function pausedStatus({ state, connectivity }: Session): StatusWords | undefined {
  if (state === 'ended') return { tone: 'muted', label: 'Stopped' };
  return connectivity === 'online' ? undefined : { tone: 'warn', label: 'Waiting for the machine' };
}

type Props = { session: Session; layout: Layout; link: TimelineState['link'] };

export function ViewBar({ session, layout, link }: Props): ReactNode {
  return (
    <div className="view-bar">
      <div className="tabs">
        {layout.views.map((view) => (
          <button key={view} type="button" aria-pressed={view === layout.view} onClick={() => layout.show(view)}>
            {VIEWS[view]}
          </button>
        ))}
        {layout.views.length === 0 && <h2>Timeline</h2>}
      </div>
      <Watchers sessionId={session.id} />
      {!session.supports.terminal && <OpenShellButton session={session} look="quiet" />}
      <TokenUsage usage={session.usage} />
      <ExportMenu sessionId={session.id} />
      <LinkStatus link={link} pausedStatus={pausedStatus(session)} />
    </div>
  );
}
