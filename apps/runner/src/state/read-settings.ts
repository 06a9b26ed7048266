import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, parseJson } from '@farhand/protocol';
import type { z } from 'zod';
import { ifPresent, listFolder } from '../os/files.ts';
import { readWithBackup } from './backup.ts';

/** A state file that cannot be read or repaired. */
export interface DamagedFile {
  path: string;
  remedy: string;
}

export class DamagedFileFailure extends Failure {
  readonly file: DamagedFile;

  constructor(file: DamagedFile) {
    super('invalid_request', `${file.path} is damaged. ${file.remedy}`);
    this.file = file;
  }
}

/** Undefined if the file is missing or damaged. */
export function readJson<Value>(path: string, schema: z.ZodType<Value>): Value | undefined {
  return schema.safeParse(parseJson(ifPresent(() => readFileSync(path, 'utf8')) ?? '')).data;
}

/** As much of a schema as is used. `data` is undefined for a value that does not fit. */
type Parser<Value> = { safeParse(value: unknown): { data?: Value } };

/** For a file that has a backup. Undefined if it does not exist. One beyond repair fails with `remedy`. */
export function readSettings<Value>(path: string, schema: Parser<Value>, remedy: string): Value | undefined {
  const text = readWithBackup(path, (copy) => schema.safeParse(parseJson(copy)).data !== undefined);
  if (text === undefined) return undefined;
  const { data } = schema.safeParse(parseJson(text));
  if (data === undefined) throw new DamagedFileFailure({ path, remedy });
  return data;
}

/** A folder with one JSON file for each item. A damaged file costs only its own item. */
export function readSettingsFolder<Value>(
  folder: string,
  schema: z.ZodType<Value>,
  remedy: string,
): { items: Value[]; damaged: DamagedFile[] } {
  const files = listFolder(folder)
    .filter((name) => name.endsWith('.json'))
    .map((name) => ({ path: join(folder, name), item: readJson(join(folder, name), schema) }));
  return {
    items: files.flatMap(({ item }) => item ?? []),
    damaged: files.filter(({ item }) => item === undefined).map(({ path }) => ({ path, remedy })),
  };
}
