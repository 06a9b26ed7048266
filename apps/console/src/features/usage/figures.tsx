import type { Spend } from '@farhand/protocol';
import type { ReactNode } from 'react';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });

export const KINDS = [
  ['input', 'Input'],
  ['output', 'Output'],
  ['cacheRead', 'Cache read'],
  ['cacheWrite', 'Cache write'],
] as const;

export function tokensOf(spend: Spend): number {
  return KINDS.reduce((sum, [kind]) => sum + spend[kind], 0);
}

export function Tokens({ count }: { count: number }): ReactNode {
  return <span title={count.toLocaleString('en')}>{compact.format(count)}</span>;
}

/** Neither an unknown cost nor a small one reads as zero, and a partial one says so. */
export function Cost({ spend: { cost, unpriced } }: { spend: Spend }): ReactNode {
  if (cost === null) return <span className="cost-unknown">Unknown</span>;
  return (
    <span>
      {cost > 0 && cost < 0.005 ? '<$0.01' : dollars.format(cost)}
      {unpriced > 0 && <small data-tone="warn"> partial</small>}
    </span>
  );
}

export function dayName(day: string): string {
  return new Date(day).toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
}
