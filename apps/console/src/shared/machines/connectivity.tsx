import type { Connectivity, Runner } from '@farhand/protocol';
import { Unplug } from 'lucide-react';
import type { ReactNode } from 'react';
import { Age } from '../../ui/age.tsx';
import { Callout } from '../../ui/callout.tsx';
import { Prose } from '../../ui/prose.tsx';
import { Status, type StatusWords, UNKNOWN_STATUS } from '../../ui/status.tsx';

const WORDS: Record<Connectivity, StatusWords & { predicate: string }> = {
  online: { tone: 'good', label: 'Online', predicate: 'is online' },
  offline: { tone: 'warn', label: 'Offline', predicate: 'is offline' },
  outdated: { tone: 'warn', label: 'Outdated', predicate: 'runs an outdated Farhand' },
  revoked: { tone: 'muted', label: 'Revoked', predicate: 'was revoked' },
  never_paired: { tone: 'muted', label: 'Never connected', predicate: 'has never connected' },
};

const JUST_PAIRED = { tone: 'muted', predicate: 'is paired' } as const;
const UNKNOWN = { ...UNKNOWN_STATUS, predicate: 'is not available' };

export function RunnerStatus({ runner, fresh }: { runner: Runner; fresh: boolean }): ReactNode {
  const { tone, label } = (fresh && WORDS[runner.connectivity]) || UNKNOWN;
  return <Status tone={tone}>{label}</Status>;
}

/** Why a machine cannot be used, since when, and what to do. Nothing, if it is online. */
export function RunnerRemedy({ runner }: { runner: Runner }): ReactNode {
  if (runner.connectivity === 'online') return null;
  const isNew = runner.connectivity === 'offline' && !runner.lastSeenAt && !runner.version;
  const { tone, predicate } = isNew ? JUST_PAIRED : (WORDS[runner.connectivity] ?? UNKNOWN);
  return (
    <Callout tone={tone} icon={Unplug} title={`${runner.name} ${predicate}`}>
      <p>
        {runner.lastSeenAt && (
          <>
            Last heard <Age at={runner.lastSeenAt} />.{' '}
          </>
        )}
        <Prose>{runner.remedy ?? ''}</Prose>
      </p>
    </Callout>
  );
}
