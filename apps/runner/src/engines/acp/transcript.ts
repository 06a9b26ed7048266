import type { RecordEntry } from '../../host/acp-contract.ts';
import { agentText, type ParsedEvent, type TranscriptFormat, type TurnSigns } from '../../transcripts/format.ts';
import type { NamePictures } from '../../transcripts/pictures.ts';
import { endingOf } from './ending.ts';
import { usageOf } from './usage.ts';

function eventsOf(entry: RecordEntry, name: NamePictures): ParsedEvent[] | undefined {
  switch (entry.type) {
    case 'prompt': {
      const { text, said = text, command } = entry;
      return [
        {
          event: { type: 'user.message', data: { text: said } },
          proof: { kind: command ? 'command' : 'prompt', text },
        },
      ];
    }
    case 'delta':
      return [{ event: { type: 'assistant.delta', data: { replyId: entry.replyId, text: entry.text } } }];
    case 'reply':
      return [{ event: { type: 'assistant.message', data: { replyId: entry.replyId, text: entry.text } } }];
    case 'thought':
      return agentText('assistant.thinking', entry.text);
    case 'call':
      return [
        {
          event: {
            type: 'tool.call',
            data: { callId: entry.callId, name: entry.name, input: entry.input, ...entry.by },
          },
        },
      ];
    case 'result': {
      const { callId, output, isError, diffs, pictures } = entry;
      return [
        {
          event: {
            type: 'tool.result',
            data: { callId, output, isError, ...(diffs && { diffs }), ...name(pictures), ...entry.by },
          },
        },
      ];
    }
    case 'event':
      return [{ event: entry.event }];
    case 'plan':
      return [{ event: { type: 'todos.changed', data: { callId: entry.callId, whole: true, items: entry.items } } }];
    case 'end': {
      const { outcome, error } = entry.goesOn ? { outcome: undefined, error: undefined } : endingOf(entry);
      const interrupted: ParsedEvent[] =
        outcome === 'interrupted' ? [{ event: { type: 'turn.interrupted', data: {} } }] : [];
      return [...usageOf(entry), ...interrupted, ...agentText('agent.error', error?.text ?? '')];
    }
    default:
      return undefined;
  }
}

function signsOf(entry: RecordEntry): TurnSigns | undefined {
  if (entry.type === 'prompt') return { starts: true };
  return entry.type === 'end' && !entry.goesOn ? { ends: endingOf(entry) } : undefined;
}

/** Reads the record that an ACP session's host keeps. */
export const acpTranscript: TranscriptFormat = {
  engine: 'acp',
  recognises: () => false,
  read: (entry, _state, name) => eventsOf(entry as RecordEntry, name),
  signs: (entry) => signsOf(entry as RecordEntry),
};
