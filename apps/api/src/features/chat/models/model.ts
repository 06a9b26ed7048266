import type { ChatCall, ChatTurnRow } from '@farhand/db';
import type { ModelBriefing } from '@farhand/protocol';
import { z } from 'zod';
import { tools } from '../../tools/registry.ts';

export type Exchange = Pick<ChatTurnRow, 'text' | 'steps'>;

export interface StepRequest {
  system: string;
  /** Oldest first. The last is the turn being answered. */
  history: Exchange[];
  /** Each piece of the reply as it comes. */
  onText(text: string): void;
  signal: AbortSignal;
}

export interface ModelAnswer {
  text: string;
  calls: Pick<ChatCall, 'ref' | 'name' | 'input'>[];
}

/** The model for one turn. A step only decides: it runs no tool, so it is always safe to take again. */
export interface ChatModel {
  /** Rejects with a `Failure` for the person. One with the code `unavailable` is worth trying again. */
  step(request: StepRequest): Promise<ModelAnswer>;
  close?(): void;
}

/** Without `id`, which is ours to choose, so that a repeated call does nothing twice. */
export function toolsForModels(): ModelBriefing['tools'] {
  return tools.map(({ name, description, input }) => {
    const {
      $schema: _,
      properties: { id: _id, ...properties } = {},
      ...schema
    } = z.toJSONSchema(input, { io: 'input' });
    return { name, description, inputSchema: { ...schema, properties } };
  });
}
