import type { Ask, AskAnswer } from '@farhand/protocol';
import { type ReactNode, useMemo } from 'react';
import { Button } from '../../ui/button.tsx';
import { Diff } from '../tool-calls/diff.tsx';
import { editsOf } from '../tool-calls/edits.ts';
import { ToolInput } from '../tool-calls/tool-call.tsx';
import { Refusable } from './fields.tsx';

export type FormProps = { ask: Ask; give(answer: AskAnswer): void };

/** What would be allowed: its diff, or else its command and arguments. */
export function AskedCall({ tool }: { tool: NonNullable<Ask['detail']['tool']> }): ReactNode {
  const edits = useMemo(() => editsOf(tool.name, tool.input), [tool]);
  return edits.length > 0 ? (
    edits.map((edit) => <Diff key={edit.path} edit={edit} />)
  ) : (
    <ToolInput input={tool.input} />
  );
}

export function PermissionForm({ ask: { id, detail }, give }: FormProps): ReactNode {
  return (
    <Refusable askId={id} verb="Deny" onRefuse={(reason) => give({ decision: 'deny', reason })}>
      {(deny) => (
        <>
          <div className="ask-actions">
            <Button look="primary" onClick={() => give({ decision: 'allow' })}>
              Allow
            </Button>
            {detail.canAllowSession && (
              <Button onClick={() => give({ decision: 'allow', scope: 'session' })}>Allow for this session</Button>
            )}
            {deny}
          </div>
          {detail.canAllowSession && detail.sessionScope && (
            <p className="hint text">Allowing for this session covers {detail.sessionScope}</p>
          )}
        </>
      )}
    </Refusable>
  );
}
