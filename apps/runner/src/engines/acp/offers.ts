import { join } from 'node:path';
import { ChoiceName } from '@farhand/protocol';
import { z } from 'zod';
import type { AgentOffers } from '../../host/acp-contract.ts';
import { statePath } from '../../state/layout.ts';
import { readJson } from '../../state/read-settings.ts';

const MAX_CHOICES = 1000;

/** One that could not be chosen by its name is left out. */
const Names = z
  .array(z.string())
  .transform((names) => names.filter((name) => ChoiceName.safeParse(name).success).slice(0, MAX_CHOICES));
const Offers = z.object({ resume: z.boolean(), models: Names, modes: Names });

export function offersFile(home: string, engine: string): string {
  return join(statePath(home, 'offers'), `${engine}.json`);
}

/** Undefined until the agent has started on this machine. */
export function readOffers(home: string, engine: string): AgentOffers | undefined {
  return readJson(offersFile(home, engine), Offers);
}
