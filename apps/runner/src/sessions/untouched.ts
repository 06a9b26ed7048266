// Tells what an agent made in a worktree from what the setup and the checks left there, by when each of them ran.
import { statSync } from 'node:fs';
import { z } from 'zod';
import { replaceFile, unlessDiskFull } from '../os/files.ts';
import { resultWithin } from '../os/result-within.ts';
import type { Machine } from '../state/machine.ts';
import { readJson } from '../state/read-settings.ts';
import { workSince } from '../workspaces/drop-unchanged.ts';
import { worktreeAround } from '../workspaces/worktree-records.ts';
import type { Session } from './session.ts';
import { workNow } from './work-under-way.ts';

/** Well within what the server waits for a check's answer. */
const LOOK_LIMIT_MS = 8000;
/** The last sign of the turn before a check may be recorded this late. */
const END_LAG_MS = 1000;

/** Up to this time, only the setup and checks wrote in the session's folder. */
export function untouchedUntil(session: Session): number {
  const { spawnedAt, exit } = session.history();
  return readJson(session.files.untouched, z.number()) ?? spawnedAt ?? exit?.at ?? 0;
}

/** For before a check: its agent has made nothing in its worktree, and runs nothing that still could. */
export async function isUntouched(machine: Machine, session: Session): Promise<boolean> {
  const record = worktreeAround(machine.home, session.record.cwd);
  if (!record || (await workNow(session))) return false;
  const isClean = workSince(machine, record, untouchedUntil(session)).then(
    (work) => work === null,
    () => false,
  );
  return (await resultWithin(LOOK_LIMIT_MS, isClean)) === true;
}

/** For after a check of a worktree that was untouched at `lookedAt`. All is the check's, unless the agent has stirred since. */
export function noteCheckedAlone(session: Session, lookedAt: number): void {
  const sign = session.turnSign();
  if (session.history().promptedAt >= lookedAt || (sign && sign.at >= lookedAt + (sign.inTurn ? 0 : END_LAG_MS)))
    return;
  const { untouched, checkResult } = session.files;
  unlessDiskFull(() => replaceFile(untouched, JSON.stringify(statSync(checkResult).ctimeMs)));
}
