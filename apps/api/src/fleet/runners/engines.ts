import { type RunnerRow, runners, type Transaction } from '@farhand/db';
import { type EngineInfo, ONLY_A_TERMINAL } from '@farhand/protocol';
import { eq, type SQL, type SQLWrapper, sql } from 'drizzle-orm';

/** What a machine last said of an engine. One that was removed there since supports nothing, and gets no prose. */
export function engineInfo({ engines }: Pick<RunnerRow, 'engines'>, name: string): EngineInfo {
  const removed = { name, label: name, agent: false, installed: false, supports: ONLY_A_TERMINAL };
  return engines.find((engine) => engine.name === name) ?? removed;
}

/** The same label, for a query that has the runner's row. */
export function engineLabelSql(name: SQLWrapper): SQL<string> {
  return sql`coalesce((select offered ->> 'label' from jsonb_array_elements(${runners.engines}) offered where offered ->> 'name' = ${name} limit 1), ${name})`;
}

export async function findEngine(tx: Transaction, runnerId: string, name: string): Promise<EngineInfo> {
  const [runner] = await tx.select({ engines: runners.engines }).from(runners).where(eq(runners.id, runnerId));
  return engineInfo(runner ?? { engines: [] }, name);
}
