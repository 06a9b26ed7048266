import type { ChangeSchedule, Schedule } from '@farhand/protocol';
import { type UnsentStore, unsentStore } from '../../shared/drafts/unsent-store.ts';
import { DEFAULT_WHEN, fromCron, toCron, type When } from './when.ts';

/** The form's fields. A null is left to the server's default. */
export type Fields = Pick<Schedule, 'objective' | 'timeZone' | 'worktree' | 'model' | 'mode'> & {
  repoId: string | null;
  engine: string | null;
  when: When;
};

/** The fields that the person has changed. They outlast the dialog, and the tab, until they are saved or cancelled. */
export function draftOf(schedule: Schedule | undefined): UnsentStore<Partial<Fields>> {
  return unsentStore(`schedule:${schedule?.id ?? 'new'}`, {});
}

export function fieldsOf(schedule: Schedule | undefined): Fields {
  if (schedule) return { ...schedule, when: fromCron(schedule.cron) };
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  const defaults = { repoId: null, engine: null, model: null, mode: null };
  return { ...defaults, objective: '', when: DEFAULT_WHEN, timeZone, worktree: true };
}

/** Only what was changed here, so that a change from another window stays. */
export function toChange({ when, repoId: _, ...rest }: Partial<Fields>): ChangeSchedule {
  return { ...rest, ...(when && { cron: toCron(when) }) };
}
