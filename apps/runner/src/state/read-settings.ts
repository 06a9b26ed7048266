import { readFileSync } from 'node:fs';
import { Failure, parseJson } from '@farhand/protocol';
import type { z } from 'zod';
import { ifPresent } from './files.ts';

/** Undefined if the file does not exist. A damaged one is a `Failure` that ends with `remedy`. */
export function readSettings<Value>(path: string, schema: z.ZodType<Value>, remedy: string): Value | undefined {
  const text = ifPresent(() => readFileSync(path, 'utf8'));
  if (text === undefined) return undefined;
  const parsed = schema.safeParse(parseJson(text));
  if (!parsed.success) throw new Failure('invalid_request', `${path} is damaged. ${remedy}`);
  return parsed.data;
}
