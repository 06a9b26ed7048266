import type { UsageReport } from '@farhand/protocol';
import { type PointerEvent, type ReactNode, useState } from 'react';
import { Cost, dayName, KINDS, Tokens, tokensOf } from './figures.tsx';

/** A round number at or above `most`, whose half is round too. */
function ceilingOf(most: number): number {
  const step = 2 * 10 ** Math.floor(Math.log10(Math.max(most, 10) / 4));
  return Math.max(1, Math.ceil(most / step)) * step;
}

/** A stacked bar for each day. The table of days has the same figures, for the keyboard and for screen readers. */
export function Chart({ days }: Pick<UsageReport, 'days'>): ReactNode {
  const [pointed, setPointed] = useState<string>();
  const ceiling = ceilingOf(Math.max(...days.map(tokensOf)));
  const shown = days.find(({ day }) => day === pointed) ?? days.findLast((day) => tokensOf(day) > 0);
  const ticks = [days[0], days[days.length >> 1], days.at(-1)].flatMap((tick) => tick?.day ?? []);

  function point({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(days[Math.floor(((clientX - left) / width) * days.length)]?.day);
  }

  return (
    <figure className="card chart">
      {shown && (
        <figcaption>
          <strong>
            {dayName(shown.day)} · <Cost spend={shown} />
          </strong>
          {KINDS.map(([kind, label]) => (
            <span key={kind} className="chart-key">
              <i data-kind={kind} /> {label} <Tokens count={shown[kind]} />
            </span>
          ))}
        </figcaption>
      )}
      <div className="chart-scale" aria-hidden>
        <Tokens count={ceiling} />
        <Tokens count={ceiling / 2} />
        <Tokens count={0} />
      </div>
      <div className="chart-bars" role="img" aria-label="Tokens by day" onPointerMove={point} onPointerDown={point}>
        {days.map((day) => (
          <div key={day.day} data-shown={day === shown ? '' : undefined}>
            {KINDS.map(([kind]) => (
              <i key={kind} data-kind={kind} style={{ height: `${(100 * day[kind]) / ceiling}%` }} />
            ))}
          </div>
        ))}
      </div>
      <div className="chart-days" aria-hidden>
        {ticks.map((day) => (
          <span key={day}>{dayName(day)}</span>
        ))}
      </div>
    </figure>
  );
}
