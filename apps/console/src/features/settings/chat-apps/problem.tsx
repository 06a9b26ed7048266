import type { BotProblem, BotProblemKind } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { Age } from '../../../ui/age.tsx';
import { Callout } from '../../../ui/callout.tsx';
import { Prose } from '../../../ui/prose.tsx';
import type { StatusWords } from '../../../ui/status.tsx';

/** A problem that lasts until a person acts is `bad`. */
const PROBLEMS: Record<BotProblemKind, StatusWords> = {
  revoked: { tone: 'bad', label: 'Token revoked' },
  blocked: { tone: 'bad', label: 'Bot blocked' },
  rate_limited: { tone: 'warn', label: 'Rate limited' },
  unreachable: { tone: 'warn', label: 'Unreachable' },
  conflict: { tone: 'warn', label: 'In use elsewhere' },
};

export function problemWords({ kind }: BotProblem): StatusWords {
  return PROBLEMS[kind] ?? { tone: 'warn', label: 'Has a problem' };
}

export function ProblemNote({ problem }: { problem: BotProblem | null }): ReactNode {
  if (!problem) return null;
  return (
    <Callout tone={problemWords(problem).tone}>
      <p className="text">
        <Prose>{problem.text}</Prose>
      </p>
      <small>
        Seen <Age at={problem.at} />
      </small>
    </Callout>
  );
}
