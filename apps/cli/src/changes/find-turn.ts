import { Failure, resumeChain, type Session, shortId, type Turn } from '@farhand/protocol';
import type { Client } from '../client/client.ts';

/** `number` counts from 1. */
export type NumberedTurn = Turn & { number: number };

/** Those of the sessions that it resumed come first. */
export async function listTurns(client: Client, session: Session): Promise<NumberedTurn[]> {
  const others = await client.list('GET /v1/sessions', { query: { workspaceId: session.workspaceId, limit: 1000 } });
  const turns = await Promise.all(
    resumeChain(others, session.id).map((id) => client.list('GET /v1/sessions/{id}/turns', { id })),
  );
  return turns.flat().map((turn, at) => ({ ...turn, number: at + 1 }));
}

/** By its number or its id, or with neither the last. */
export function pickTurn(session: Session, turns: NumberedTurn[], wanted: string | true = true): NumberedTurn {
  const name = wanted === true ? 'last' : wanted.trim().toLowerCase();
  const turn = name === 'last' ? turns.at(-1) : turns.find(({ id, number }) => id === name || `${number}` === name);
  if (turn) return turn;
  const has = turns.length === 0 ? 'has had no turns' : `has no turn ${wanted}. Its turns are 1 to ${turns.length}`;
  throw new Failure('not_found', `Session ${shortId(session.id)} ${has}.`);
}
