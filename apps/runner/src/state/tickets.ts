import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, parseJson, type TerminalSize } from '@farhand/protocol';
import type { Environment } from '../os/child.ts';
import { elapsed } from '../os/elapsed.ts';
import { ifPresent, listFolder, replaceFile } from '../os/files.ts';
import { statePath } from './layout.ts';

/** Past the server's deadline for a launch. */
const TICKET_LIFE_MS = 60_000;

/** What a person at this machine asked to run. It waits here, and the server carries only its id. */
interface Ticket {
  repoPath: string;
  engine: string;
  cwd: string;
  args: string[];
  env: Environment;
  size: TerminalSize;
}

function ticketFile(home: string, id: string): string {
  return join(statePath(home, 'tickets'), id);
}

export function issueTicket(home: string, ticket: Ticket): string {
  const id = randomUUID();
  replaceFile(ticketFile(home, id), JSON.stringify(ticket));
  return id;
}

export function withdrawTicket(home: string, id: string): void {
  rmSync(ticketFile(home, id), { force: true });
}

/** A ticket holds its caller's environment, with any API keys, so one that a killed command left is removed. */
export function expireTickets(home: string): void {
  for (const id of listFolder(statePath(home, 'tickets'))) {
    const issuedAt = ifPresent(() => statSync(ticketFile(home, id)).mtimeMs) ?? 0;
    if (elapsed(Date.now(), issuedAt) > TICKET_LIFE_MS) withdrawTicket(home, id);
  }
}

/** It works once, and only for the repo and engine that it was issued for. */
export function redeemTicket(
  home: string,
  id: string,
  { repoPath, engine }: Pick<Ticket, 'repoPath' | 'engine'>,
): Ticket {
  expireTickets(home);
  const text = ifPresent(() => readFileSync(ticketFile(home, id), 'utf8'));
  withdrawTicket(home, id);
  const ticket = parseJson(text ?? '') as Ticket | undefined;
  if (ticket?.repoPath === repoPath && ticket.engine === engine) return ticket;
  throw new Failure('forbidden', 'That machine holds no such ticket. Use `farhand run` there again.');
}
