import type { Quota, Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { useClock } from '../../lib/clock.ts';
import { Moment } from '../../ui/age.tsx';

/** Past this much of a limit, in percent, it is shown as a warning. */
const NEARLY_USED = 80;

const toneOf = (usedPercent: number): string | undefined => (usedPercent >= NEARLY_USED ? 'warn' : undefined);
const leftOf = ({ usedPercent }: Quota): number => Math.max(0, Math.floor(100 - usedPercent));

/** How full the context is, and what is left of the person's plan. */
export function Limits({ session: { context, quota: reported, state } }: { session: Session }): ReactNode {
  // What was reported of a limit is no longer true after its reset, and a session that has ended hears no more of it.
  const current = (now: number): Quota[] =>
    state === 'ended' ? [] : reported.filter(({ resetsAt }) => !resetsAt || Date.parse(resetsAt) > now);
  useClock((now) => String(current(now).length));
  const quota = current(Date.now());
  const [tightest] = quota.toSorted((one, other) => other.usedPercent - one.usedPercent);
  const full = context ? Math.round((100 * context.used) / context.size) : 0;
  if (!context && !tightest) return null;
  return (
    <details className="usage limits" onBlur={({ currentTarget }) => currentTarget.removeAttribute('open')}>
      <summary>
        {context && <span data-tone={toneOf(full)}>{full}% context used</span>}
        {tightest && <span data-tone={toneOf(tightest.usedPercent)}>{leftOf(tightest)}% quota left</span>}
      </summary>
      <dl>
        {context && (
          <div>
            <dt>Context</dt>
            <dd>
              {context.used.toLocaleString()} of {context.size.toLocaleString()} tokens
            </dd>
          </div>
        )}
        {quota.map((each) => (
          <div key={each.name}>
            <dt>{each.name}</dt>
            <dd>
              {leftOf(each)}% left
              {each.resetsAt && (
                <p>
                  Resets <Moment at={each.resetsAt} />
                </p>
              )}
            </dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
