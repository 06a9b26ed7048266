import './tools.css';
import { type ReactNode, useMemo } from 'react';
import { counted } from '../../lib/counted.ts';
import { Code } from '../markdown/code.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { Fold } from '../timeline/fold.tsx';
import { Truncated } from '../timeline/message-row.tsx';
import type { EventOf } from '../timeline/rows.ts';
import { Diff, DiffCount } from './diff.tsx';
import { editsOf, fieldsOf, listedEdits } from './edits.ts';

/** Postgres keeps no order among an object's keys, so the ones that say most about a call are named. */
const PREVIEW_KEYS = [
  'command',
  'cmd',
  'file_path',
  'filePath',
  'pattern',
  'query',
  'url',
  'description',
  'path',
  'title',
];

function commandOf(input: unknown): string | undefined {
  const { command, cmd } = fieldsOf(input);
  const given = command ?? cmd;
  if (Array.isArray(given)) return given.join(' ');
  return typeof given === 'string' ? given : undefined;
}

function previewOf(input: unknown): string | undefined {
  const fields = fieldsOf(input);
  const values = [commandOf(input), ...PREVIEW_KEYS.map((key) => fields[key]), ...Object.values(fields), input];
  return values.find((value) => typeof value === 'string');
}

/** The plan that a call hands in for approval. */
function planOf(call: EventOf<'tool.call'> | undefined): string | undefined {
  const { plan } = fieldsOf(call?.data.input);
  return call?.data.name === 'ExitPlanMode' && typeof plan === 'string' ? plan : undefined;
}

export function ToolInput({ input }: { input: unknown }): ReactNode {
  if (typeof input === 'string') return <Code>{input}</Code>;
  const command = commandOf(input);
  const rest = Object.entries(fieldsOf(input)).filter(([key]) => !command || !['command', 'cmd'].includes(key));
  return (
    <>
      {command && <Code language="bash">{command}</Code>}
      <dl className="arguments">
        {rest.map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd className="text">{typeof value === 'string' ? value : JSON.stringify(value, null, 2)}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

type Props = {
  /** Absent when it is on an older page than its result. */
  call?: EventOf<'tool.call'>;
  result?: EventOf<'tool.result'>;
  /** The session's folder, which is left out of paths. */
  cwd?: string | null;
  /** What the subagent that this call started has done, and in how many rows. */
  steps?: number;
  children?: ReactNode;
};

export function ToolCall({ call, result, cwd, steps, children }: Props): ReactNode {
  const edits = useMemo(() => {
    const made = listedEdits(result?.data);
    return made.length > 0 || !call ? made : editsOf(call.data.name, call.data.input);
  }, [call, result]);
  // A command that changed files is still shown as a command.
  const isEdit = edits.length > 0 && !(result?.data.diffs && commandOf(call?.data.input));
  const plan = planOf(call);
  const planTitle = plan?.match(/[^#\s].*/)?.[0];
  const preview = planTitle ?? (isEdit ? edits.map(({ path }) => path).join(', ') : previewOf(call?.data.input));
  const shorten = (text: string): string => (cwd ? text.replaceAll(`${cwd}/`, '') : text);
  const failed = result?.data.isError;
  const facts = (
    <>
      {steps && <small>{counted(steps, 'step')}</small>}
      {failed && (plan ? <small>Not approved</small> : <small data-tone="bad">Failed</small>)}
      {!failed && <DiffCount edits={edits} />}
      {!result && <small>No result yet</small>}
    </>
  );
  return (
    <Fold
      title={plan ? 'Plan' : (call?.data.name ?? 'Tool result')}
      preview={preview && shorten(preview)}
      facts={facts}
    >
      {plan ? <Markdown>{plan}</Markdown> : call && !isEdit && <ToolInput input={call.data.input} />}
      {edits.map((edit) => (
        <Diff key={edit.path} edit={{ ...edit, path: shorten(edit.path) }} />
      ))}
      {children}
      {result && <Code>{result.data.output || '(no output)'}</Code>}
      <Truncated data={{ truncated: call?.data.truncated || result?.data.truncated }} />
    </Fold>
  );
}
