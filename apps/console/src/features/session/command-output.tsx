import type { EventData } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { counted } from '../../lib/counted.ts';
import { Code } from '../../shared/markdown/code.tsx';
import { Fold } from '../../shared/timeline/fold.tsx';
import { Truncated } from '../../shared/timeline/message-row.tsx';

const [UNFOLDED_LINES, UNFOLDED_CHARACTERS] = [12, 1200];

/** What a person's own command printed. They asked for it, so it is folded only when it is long. */
export function CommandOutput({ output }: { output: EventData<'command.output'> }): ReactNode {
  const text = output.text.trimEnd();
  const lines = text.split('\n');
  const failed = output.isError && <small data-tone="bad">Failed</small>;
  const body = (
    <>
      <Code>{text || '(no output)'}</Code>
      <Truncated data={output} />
    </>
  );
  if (lines.length <= UNFOLDED_LINES && text.length <= UNFOLDED_CHARACTERS) {
    return (
      <div className="command-output">
        {failed}
        {body}
      </div>
    );
  }
  const facts = (
    <>
      {failed}
      <small>{counted(lines.length, 'line')}</small>
    </>
  );
  return (
    <Fold title="Output" preview={lines.find((line) => line.trim())} facts={facts}>
      {body}
    </Fold>
  );
}
