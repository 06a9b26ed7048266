import type { Spend, Usage } from '@farhand/protocol';
import { KINDS, type Prices, priceOf } from './prices.ts';

export type ModelUsage = Usage & { model: string | null };

function tokensOf(usage: Usage): number {
  return KINDS.reduce((sum, kind) => sum + usage[kind], 0);
}

export function spendOf(rows: ModelUsage[], prices: Prices): Spend {
  const total = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, unpriced: 0 };
  let microDollars = 0;
  for (const row of rows) {
    const price = priceOf(prices, row.model);
    for (const kind of KINDS) {
      total[kind] += row[kind];
      if (price[kind] === undefined) total.unpriced += row[kind];
      else microDollars += row[kind] * price[kind];
    }
  }
  const unknown = total.unpriced > 0 && total.unpriced === tokensOf(total);
  return { ...total, cost: unknown ? null : microDollars / 1e6 };
}

/** One total for each distinct name, with the most tokens first. */
export function spendBy<Row extends ModelUsage, Name extends object>(
  rows: Row[],
  prices: Prices,
  nameOf: (row: Row) => Name,
): (Name & Spend)[] {
  const groups = new Map<string, { name: Name; rows: Row[] }>();
  for (const row of rows) {
    const name = nameOf(row);
    const key = JSON.stringify(name);
    const group = groups.get(key) ?? { name, rows: [] };
    group.rows.push(row);
    groups.set(key, group);
  }
  return [...groups.values()]
    .map((group) => ({ ...group.name, ...spendOf(group.rows, prices) }))
    .sort((one, other) => tokensOf(other) - tokensOf(one));
}
