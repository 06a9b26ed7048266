import type { ReactNode } from 'react';
import { Button } from '../../ui/button.tsx';
import { Markdown } from '../markdown/markdown.tsx';
import { Refusable } from './fields.tsx';
import type { FormProps } from './permission.tsx';

/** It has no scroll box of its own, so the way to its buttons leads past every line. */
export function Plan({ children }: { children: string }): ReactNode {
  return (
    <div className="ask-plan">
      <Markdown>{children}</Markdown>
    </div>
  );
}

export function PlanForm({ ask: { id, detail }, give }: FormProps): ReactNode {
  const mode = detail.editMode;
  return (
    <Refusable
      askId={id}
      verb="Ask for changes"
      prompt="Say what should change"
      look="primary"
      needsReason
      onRefuse={(reason) => give({ decision: 'deny', reason })}
    >
      {(askForChanges) => (
        <div className="ask-actions">
          <Button look="primary" onClick={() => give({ decision: 'allow' })}>
            Approve
          </Button>
          {mode && <Button onClick={() => give({ decision: 'allow', mode })}>Approve and accept edits</Button>}
          {askForChanges}
        </div>
      )}
    </Refusable>
  );
}
