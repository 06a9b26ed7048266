import type { RestorePlan } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../../../lib/counted.ts';
import { Callout } from '../../../../ui/callout.tsx';
import { Prose } from '../../../../ui/prose.tsx';

type Action = RestorePlan['files'][number]['action'];

const TO_DO: Record<Action, string> = { change: 'Change', create: 'Create', delete: 'Delete' };
const DONE: Record<Action, string> = { change: 'Changed', create: 'Created', delete: 'Deleted' };

/** What a restore will do to each file, or has done. */
export function PlanFiles({ plan, done }: { plan: Omit<RestorePlan, 'version'>; done: boolean }): ReactNode {
  const { files, unlisted, leftAlone, warnings } = plan;
  const changedSince = done ? 0 : files.filter((file) => file.changedSince).length;
  return (
    <>
      {!done &&
        warnings.map((warning) => (
          <Callout key={warning} tone="warn">
            <p>
              <Prose>{warning}</Prose>
            </p>
          </Callout>
        ))}
      {changedSince > 0 && (
        <Callout tone="warn" title={`${counted(changedSince, 'file')} changed since`}>
          <p>Those later changes go too. You can reverse this afterwards.</p>
        </Callout>
      )}
      {files.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard
        <ul className="plan-files" aria-label="Files" tabIndex={0}>
          {files.map(({ path, action, changedSince }) => (
            <li key={path}>
              <small data-tone={action === 'delete' ? 'bad' : 'muted'}>{(done ? DONE : TO_DO)[action] ?? action}</small>
              <code>{path}</code>
              {changedSince && !done && <small data-tone="warn">Changed since</small>}
            </li>
          ))}
          {unlisted > 0 && <li className="hint">And {counted(unlisted, 'more file')}.</li>}
        </ul>
      )}
      {leftAlone.length > 0 && (
        <p className="hint text">Left as they are, since checkpoints do not hold them: {leftAlone.join(', ')}</p>
      )}
    </>
  );
}
