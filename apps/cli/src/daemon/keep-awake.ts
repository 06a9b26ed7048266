import { Failure } from '@farhand/protocol';
import { z } from 'zod';

export function wantsKeepAwake(): boolean {
  const typed = process.env.FARHAND_KEEP_AWAKE?.trim() || 'on';
  const { data } = z.stringbool().safeParse(typed);
  if (data === undefined)
    throw new Failure('invalid_request', `FARHAND_KEEP_AWAKE is "${typed}". Set it to on or off.`);
  return data;
}
