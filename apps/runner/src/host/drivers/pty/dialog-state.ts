import { ifPresent } from '../../../os/files.ts';
import type { DialogFile } from '../../contract.ts';
import { readFields } from './status-file.ts';

/** Whether the engine shows a dialog, and since when that has been so. Undefined if it does not say. */
export function readDialogState({
  path,
  field,
  value,
  sinceField,
}: DialogFile): { shown: boolean; since: number } | undefined {
  const fields = ifPresent(() => readFields(path, [field, sinceField]));
  const since = fields?.[sinceField];
  return typeof since === 'number' ? { shown: fields?.[field] === value, since } : undefined;
}
