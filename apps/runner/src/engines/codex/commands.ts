import type { SessionRecord } from '../../host/contract.ts';
import type { EngineCommand } from '../engine.ts';

export async function listCommands(_record: SessionRecord): Promise<EngineCommand[]> {
  return [];
}
