import './hand-over.css';
import {
  type Brief,
  GO_ON_PROMPT,
  type HandOver,
  isInTurn,
  modeAfterHandOver,
  type Repo,
  type Runner,
  type Session,
} from '@farhand/protocol';
import { Sparkles } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { refresh } from '../../api/query-client.ts';
import { newId } from '../../lib/new-id.ts';
import { isSendKey } from '../../shared/composer/send-key.ts';
import { useDraft } from '../../shared/drafts/use-draft.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { handOverDraft } from '../../shared/sessions/open-start-dialog.ts';
import { useOpenSession } from '../../shared/sessions/use-open-session.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { BriefField } from './brief-field.tsx';
import { useBrief } from './use-brief.ts';
import { useModelAndMode } from './use-model-and-mode.tsx';

type Props = {
  session: Session;
  repo: Repo;
  runner: Runner;
  /** The brief as Farhand would make it now. */
  made: Brief;
  consequences: string | undefined;
  onClose(): void;
};

export function HandOverForm({ session, repo, runner, made, consequences, onClose }: Props): ReactNode {
  const agents = runner.engines.filter(({ agent, installed }) => agent && installed);
  const others = agents.filter(({ name }) => name !== session.engine);
  const [chosen, setChosen] = useState((others.find(({ name }) => name === repo.engine) ?? others[0])?.name);
  const engine = agents.find(({ name }) => name === chosen) ?? agents[0];
  const offered = engine && repo.choices[engine.name];
  const firstMode = offered && modeAfterHandOver(session.mode, offered);
  const { fields, ...choices } = useModelAndMode(repo, engine?.name, firstMode);

  const brief = useBrief(session.id, made);
  const [prompt, setPrompt] = useDraft(handOverDraft(session.id));

  const [requestId, setRequestId] = useState(newId);
  const handOver = useOpenSession(
    (body: HandOver) =>
      client.call('POST /v1/sessions/{id}/fork', { id: session.id, body }).catch((error) => {
        // Under the same id, a launch that failed would only fail again. Any other may be under way.
        if (failedWith(error, 'launch_failed')) setRequestId(newId());
        if (failedWith(error, 'conflict')) refresh('brief', session.id);
        throw error;
      }),
    () => {
      brief.dropEdits();
      setPrompt('');
      onClose();
    },
  );
  const ready = engine && runner.connectivity === 'online' && brief.text.trim() && !handOver.isPending;

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!ready) return;
    const words = { brief: brief.text, basis: brief.basis, prompt: prompt.trim() ? prompt : undefined };
    handOver.mutate({ id: requestId, engine: engine.name, ...choices, ...words, interrupt: isInTurn(session) });
  }
  const isSendChord = (event: KeyboardEvent): boolean => isSendKey(event) && (event.ctrlKey || event.metaKey);

  // It is drawn once the brief has come, which is after the dialog has placed the focus.
  const form = useRef<HTMLFormElement>(null);
  useEffect(() => form.current?.querySelector<HTMLElement>('input:checked')?.focus(), []);

  return (
    <form ref={form} className="start-form hand-over" onSubmit={submit}>
      <RunnerRemedy runner={runner} />
      <Choice
        label="Agent"
        value={engine?.name}
        onChange={(name) => {
          setChosen(name);
          setRequestId(newId());
          if (handOver.isError) handOver.reset();
        }}
        options={agents.map(({ name, label }) => ({ value: name, label, icon: Sparkles }))}
      />
      {others.length === 0 && (
        <p className="field-note">{`Install another agent on ${runner.name} to choose it here.`}</p>
      )}
      <BriefField brief={brief} onKeyDown={(event) => isSendChord(event) && submit(event)} />
      <label className="field">
        First message (optional)
        <textarea
          rows={2}
          placeholder={GO_ON_PROMPT}
          value={prompt}
          onChange={(event) => setPrompt(event.target.value)}
          onKeyDown={(event) => isSendKey(event) && submit(event)}
        />
      </label>
      {fields}
      <footer>
        <div className="hand-over-outcome">
          {brief.isOld && (
            <Callout role="status" tone="warn">
              <p>The session has moved on since you edited the brief.</p>
              <Button onClick={brief.renew}>Use the new brief, with my lines</Button>
            </Callout>
          )}
          {consequences && (
            <Callout role="note" tone={isInTurn(session) || session.watching ? 'warn' : 'muted'}>
              <p>{consequences}</p>
            </Callout>
          )}
          <ErrorNote error={handOver.error} />
        </div>
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={!ready}>
          {handOver.isPending ? 'Handing over…' : `Hand over to ${engine?.label ?? 'an agent'}`}
        </Button>
      </footer>
    </form>
  );
}
