import './hand-over.css';
import { GO_ON_PROMPT, type HandOver, isInTurn, type Repo, type Runner, type Session } from '@farhand/protocol';
import { Sparkles } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, type SyntheticEvent, useEffect, useRef, useState } from 'react';
import { client, failedWith } from '../../api/client.ts';
import { newId } from '../../lib/new-id.ts';
import { isSendKey } from '../../shared/composer/send-key.ts';
import { saveDraft, savedDraft, useDraft } from '../../shared/drafts/use-draft.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { useOpenSession } from '../../shared/sessions/use-open-session.ts';
import { Button } from '../../ui/button.tsx';
import { Callout, ErrorNote } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { useModelAndMode } from './use-model-and-mode.tsx';

type Props = {
  session: Session;
  repo: Repo;
  runner: Runner;
  /** The brief as Farhand made it. */
  made: string;
  consequences: string | undefined;
  onClose(): void;
};

export function HandOverForm({ session, repo, runner, made, consequences, onClose }: Props): ReactNode {
  const agents = runner.engines.filter(({ agent, installed }) => agent && installed);
  const others = agents.filter(({ name }) => name !== session.engine);
  const [chosen, setChosen] = useState((others.find(({ name }) => name === repo.engine) ?? others[0])?.name);
  const engine = agents.find(({ name }) => name === chosen) ?? agents[0];
  const { fields, ...choices } = useModelAndMode(repo, engine?.name);

  const [briefKey, promptKey] = [`brief:${session.id}`, `hand-over:${session.id}`];
  const [edited, setEdited] = useState(savedDraft(briefKey) || undefined);
  const [isOld, setOld] = useState(edited !== undefined);
  const [prompt, setPrompt] = useDraft(promptKey);
  const brief = edited ?? made;
  function edit(text: string | undefined): void {
    setEdited(text);
    if (text === undefined) setOld(false);
    saveDraft(briefKey, text ?? '');
  }

  const [requestId, setRequestId] = useState(newId);
  const handOver = useOpenSession(
    (body: HandOver) =>
      client.call('POST /v1/sessions/{id}/fork', { id: session.id, body }).catch((error) => {
        // Under the same id, a launch that failed would only fail again. Any other may be under way.
        if (failedWith(error, 'launch_failed')) setRequestId(newId());
        throw error;
      }),
    () => {
      edit(undefined);
      setPrompt('');
      onClose();
    },
  );
  const ready = engine && runner.connectivity === 'online' && brief.trim() && !handOver.isPending;

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!ready) return;
    const words = { brief, prompt: prompt.trim() ? prompt : undefined };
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
        }}
        options={agents.map(({ name, label }) => ({ value: name, label, icon: Sparkles }))}
      />
      {others.length === 0 && (
        <p className="field-note">{`Install another agent on ${runner.name} to choose it here.`}</p>
      )}
      <div>
        <label className="field">
          Brief
          <textarea
            className="brief"
            spellCheck={false}
            value={brief}
            onChange={(event) => edit(event.target.value)}
            onKeyDown={(event) => isSendChord(event) && submit(event)}
          />
        </label>
        <div className="brief-note">
          <small className="hint">
            {isOld
              ? 'You edited this earlier, so it lacks whatever has happened since.'
              : 'It is all that the agent is told of the work so far. Secrets are masked.'}
          </small>
          {edited !== undefined && <Button onClick={() => edit(undefined)}>Drop my edits</Button>}
        </div>
      </div>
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
