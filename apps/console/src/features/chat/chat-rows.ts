import {
  type ApprovalDecision,
  type EventData,
  isChatCommand,
  type TimelineEvent,
  textSentBy,
} from '@farhand/protocol';

export type ChatRowData = {
  /** The same for as long as the row is shown. */
  key: string | number;
  event: TimelineEvent;
  /** For a reply that is being written: all of it so far. */
  written?: string;
  /** For an approval request: the answer, or that its turn ended without one. */
  decision?: ApprovalDecision | 'dropped';
  /** For a result: the tool, if a model called it. A person's own command shows its whole result. */
  calledByModel?: string;
  /** For a result: what the model sent to a session, unless an approval request already showed it. */
  sent?: string;
  /** For a send's result: where its message has got to since. */
  progress?: EventData<'message.state'>;
};

/** Merges related events into one row: a reply's pieces, an approval and its answer, the states of a run. */
export function toChatRows(events: TimelineEvent[]): ChatRowData[] {
  const rows = new Map<ChatRowData['key'], ChatRowData>();
  const calls = new Map<string, EventData<'tool.call'>>();
  const progress = new Map(events.flatMap(({ type, data }) => (type === 'message.state' ? [[data.id, data]] : [])));
  const isCommand: boolean[] = [];
  let writing: string | undefined;
  let asking: ChatRowData | undefined;
  const put = (key: ChatRowData['key'], row: Omit<ChatRowData, 'key'>): void => void rows.set(key, { key, ...row });

  for (const event of events) {
    const { type, data, seq } = event;
    const replyId = type === 'assistant.delta' || type === 'assistant.message' ? data.replyId : undefined;
    if (writing && writing !== replyId && (replyId || type === 'turn.ended')) rows.delete(writing);
    if (replyId || type === 'turn.ended') writing = type === 'assistant.delta' ? replyId : undefined;

    if (type === 'assistant.delta')
      put(data.replyId, { event, written: (rows.get(data.replyId)?.written ?? '') + data.text });
    else if (type === 'ask.state') put(data.id, { event });
    else if (type === 'tool.call') calls.set(data.callId, data);
    else if (type === 'tool.result') {
      const call = isCommand[0] ? undefined : calls.get(data.callId);
      const sent = call && !asking ? textSentBy(call) : undefined;
      put(seq, { event, calledByModel: call?.name, sent, progress: progress.get(data.result?.message?.id ?? '') });
      if (asking) asking.decision ??= 'dropped';
      asking = undefined;
    } else if (type === 'message.state') continue;
    else if (type === 'approval.requested') {
      asking = { key: data.id, event };
      rows.set(data.id, asking);
    } else if (type === 'approval.answered' || type === 'turn.ended') {
      if (asking) asking.decision ??= type === 'turn.ended' ? 'dropped' : data.decision;
      if (type === 'turn.ended') isCommand.shift();
    } else if (type === 'run.state') {
      // It moves to the end, where the reader is.
      rows.delete(data.id);
      put(data.id, { event });
    } else {
      if (type === 'user.message') isCommand.push(isChatCommand(data.text));
      put(replyId ?? seq, { event });
    }
  }
  return [...rows.values()];
}
