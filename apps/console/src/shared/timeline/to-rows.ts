import type { TimelineEvent } from '@farhand/protocol';
import { placeChanges } from './change-rows.ts';
import { joinReplies } from './reply-rows.ts';
import { linkRestores, placeRestores } from './restore-rows.ts';
import { type EventOf, originOf, type Row } from './rows.ts';
import { joinTodos } from './todo-rows.ts';
import { markTurns } from './turn-rows.ts';

/** A result joins its call, and a message has a row only while it has gone wrong. */
function complete(events: TimelineEvent[]): Row[] {
  const rows = new Map<Row['key'], Row>();
  const texts = new Map<string, string>();
  const calls = new Map<string, Row>();
  let error: EventOf<'agent.error'> | undefined;
  for (const event of events) {
    if (event.type === 'usage') continue;
    if (event.type === 'agent.error') error = event;
    if (event.type === 'message.state') {
      const { id, state, text, truncated } = event.data;
      if (text !== undefined && !truncated) texts.set(id, text);
      rows.delete(id);
      // An error that sent a message back is shown once, with the message.
      if (error && error.data.text === event.data.reason) rows.delete(error.seq);
      error = undefined;
      if (state === 'returned' || state === 'unconfirmed') rows.set(id, { key: id, event, text: texts.get(id) });
      continue;
    }
    const call = event.type === 'tool.result' ? calls.get(event.data.callId) : undefined;
    if (event.type === 'tool.result' && call && !call.result) {
      call.result = event;
      continue;
    }
    // An ask keeps the place where it was raised.
    const row = { key: event.type === 'ask.state' ? `ask:${event.data.id}` : event.seq, event };
    rows.set(row.key, row);
    if (event.type === 'tool.call') calls.set(event.data.callId, row);
  }
  return [...rows.values()];
}

/** A subagent writes a record of its own, so its rows may come before its call, or long after. */
function nest(rows: Row[]): Row[] {
  const calls = new Map<string | undefined, Row>();
  for (const row of rows) if (row.event.type === 'tool.call') calls.set(row.event.data.callId, row);
  const parents = new Map<string, Row>();
  const top: Row[] = [];
  for (const row of rows) {
    const { agentId, parentCallId } = originOf(row.event);
    if (agentId === undefined) {
      top.push(row);
      continue;
    }
    let parent = parents.get(agentId) ?? calls.get(parentCallId);
    if (!parent) {
      parent = { key: `agent:${agentId}`, event: row.event, marker: 'subagent' };
      top.push(parent);
    }
    parents.set(agentId, parent);
    parent.nested ??= [];
    parent.nested.push(row);
  }
  return top;
}

function markHistory(rows: Row[]): Row[] {
  let inHistory = false;
  return rows.flatMap((row) => {
    if (Boolean(originOf(row.event).imported) === inHistory) return row;
    inHistory = !inHistory;
    return [{ key: `edge:${row.key}`, event: row.event, marker: inHistory ? 'history-start' : 'history-end' }, row];
  });
}

export function toRows(events: TimelineEvent[]): Row[] {
  return markHistory(
    nest(markTurns(placeChanges(joinTodos(linkRestores(placeRestores(joinReplies(complete(events)))))))),
  );
}
