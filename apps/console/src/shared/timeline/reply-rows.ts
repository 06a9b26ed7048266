import { breaksOff } from '@farhand/protocol';
import type { Row } from './rows.ts';

/** Gives a reply one row, where it began: its pieces, until its message takes their place. */
export function joinReplies(rows: Row[]): Row[] {
  const kept = new Map<Row['key'], Row>();
  let open: (Row & { key: string; text: string }) | undefined;
  for (const row of rows) {
    const { event } = row;
    if (open && breaksOff(open.key, event)) {
      open.fate = 'broke-off';
      open = undefined;
    }
    if (event.type === 'assistant.delta') {
      open ??= { key: event.data.replyId, event, text: '' };
      open.text += event.data.text;
      kept.set(open.key, open);
      continue;
    }
    const key = (event.type === 'assistant.message' && event.data.replyId) || row.key;
    if (key === open?.key) open = undefined;
    kept.set(key, { ...row, key });
  }
  return [...kept.values()];
}
