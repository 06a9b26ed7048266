import './start-dialog.css';
import type { Repo, Runner, Session, StartSession } from '@farhand/protocol';
import { Link } from '@tanstack/react-router';
import { FolderPlus, Sparkles, SquareTerminal } from 'lucide-react';
import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { client } from '../../api/client.ts';
import { useRepos, useRunners } from '../../api/queries.ts';
import { useStore } from '../../lib/store.ts';
import { AttachButton, AttachedFiles, attachPasted } from '../../shared/composer/attach.tsx';
import { isSendKey } from '../../shared/composer/send-key.ts';
import { dropFromDraft, useDraft } from '../../shared/drafts/use-draft.ts';
import { RunnerRemedy } from '../../shared/machines/connectivity.tsx';
import { PairingSteps } from '../../shared/machines/pairing-steps.tsx';
import { RepoSelect } from '../../shared/machines/repo-select.tsx';
import { useDrivableRepos } from '../../shared/people/access.ts';
import { lastRepoId } from '../../shared/sessions/last-repo.ts';
import { PROMPT_DRAFT, type StartFolder } from '../../shared/sessions/open-start-dialog.ts';
import { useOpenSession } from '../../shared/sessions/use-open-session.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Choice } from '../../ui/choice.tsx';
import { Pending } from '../../ui/empty.tsx';
import { Modal } from '../../ui/modal.tsx';
import { AddRepoDialog, useOwnMachines } from './add-repo-dialog.tsx';
import { firstFiles } from './first-files.ts';
import { HandOverDialog } from './hand-over-dialog.tsx';
import { useStartOptions } from './start-options.tsx';

type Props = { repoId?: string; engine?: string; folder?: StartFolder; onClose(): void };

function StartForm({
  repos,
  runners,
  onClose,
  onAddRepo,
  folder,
  ...given
}: Props & { repos: Repo[]; runners: Runner[]; onAddRepo?(shown?: Repo): void }): ReactNode {
  const runnerOf = (repo?: Repo): Runner | undefined => runners.find(({ id }) => id === repo?.runnerId);
  const [repoId, setRepoId] = useState(() => {
    const lastId = lastRepoId();
    const online = repos.find((repo) => runnerOf(repo)?.connectivity === 'online');
    return given.repoId ?? (repos.find(({ id }) => id === lastId) ?? online ?? repos[0])?.id;
  });
  const [chosenEngine, setEngine] = useState(given.engine);
  const [prompt, setPrompt] = useDraft(PROMPT_DRAFT);
  const attachments = firstFiles();
  const files = useStore(attachments);
  const [isUploading, setUploading] = useState(false);

  const repo = repos.find(({ id }) => id === repoId);
  const runner = runnerOf(repo);
  const installed = runner?.engines.filter((each) => each.installed) ?? [];
  const agents = installed.filter(({ agent }) => agent);
  // A shell in a folder that is there already has a menu item of its own, and a shell takes no returned prompt.
  const usual = (folder || given.engine) && agents.length > 0 ? agents : installed;
  const engine =
    installed.find(({ name }) => name === chosenEngine) ?? usual.find(({ name }) => name === repo?.engine) ?? usual[0];

  const { options, fields, isComplete } = useStartOptions(repo, engine?.name, folder);

  const hasFiles = engine?.agent && files.length > 0;

  async function open(body: StartSession): Promise<Session> {
    if (!hasFiles) {
      const session = await client.call('POST /v1/sessions', { body });
      if (body.prompt) dropFromDraft(PROMPT_DRAFT, body.prompt);
      return session;
    }
    // Files go to a session's own folder, so the session comes first and the prompt last.
    const session = await client.call('POST /v1/sessions', {
      body: { ...body, prompt: undefined, about: body.prompt },
    });
    setUploading(true);
    await attachments.sendTo(session.id, body.prompt ?? '');
    return session;
  }
  const start = useOpenSession(open, onClose);
  const hasBadFile = hasFiles && files.some(({ problem }) => problem);
  const ready = repo && engine && runner?.connectivity === 'online' && !start.isPending && !hasBadFile && isComplete;

  function submit(event: SyntheticEvent): void {
    event.preventDefault();
    if (!ready) return;
    start.mutate({
      ...options,
      repoId: repo.id,
      engine: engine.name,
      prompt: engine.agent && prompt.trim() ? prompt : undefined,
    });
  }

  return (
    <form className="start-form" onSubmit={submit}>
      {folder ? (
        <p className="start-folder">
          <strong>{[repo?.name, folder.branch].filter(Boolean).join(' · ')}</strong>
          <span className="hint">{`${folder.path ?? repo?.path} on ${runner?.name}`}</span>
        </p>
      ) : (
        <div className="start-repo">
          <label className="field" htmlFor="start-repo">
            Repo
            <RepoSelect id="start-repo" value={repoId ?? null} onChange={setRepoId} />
          </label>
          {onAddRepo && (
            <Button icon={FolderPlus} onClick={() => onAddRepo(repo)}>
              Add
            </Button>
          )}
        </div>
      )}
      {repo && !folder && <p className="field-note clip">{`${repo.path} on ${runner?.name}`}</p>}
      {runner && <RunnerRemedy runner={runner} />}
      <Choice
        label="Engine"
        value={engine?.name}
        onChange={setEngine}
        options={installed.map(({ name, label, agent }) => ({
          value: name,
          label,
          icon: agent ? Sparkles : SquareTerminal,
        }))}
      />
      {runner && agents.length === 0 && (
        <p className="field-note">{`Install an agent, such as Claude Code, on ${runner.name} to use it here.`}</p>
      )}
      {engine?.agent && (
        <div className="first-prompt">
          <label className="field">
            First prompt (optional)
            <textarea
              rows={4}
              data-autofocus
              placeholder={`What should ${engine.label} work on?`}
              value={prompt}
              onChange={(event) => setPrompt(event.target.value)}
              onKeyDown={(event) => isSendKey(event) && submit(event)}
              onPaste={(event) => attachPasted(event, attachments)}
            />
          </label>
          <div className="first-files">
            <AttachButton attachments={attachments} />
            {files.length === 0 && <span className="hint">Attach, paste or drop files</span>}
            <AttachedFiles attachments={attachments} isHeld />
          </div>
        </div>
      )}
      {engine && !engine.agent && files.length > 0 && (
        <p className="field-note">{`${engine.label} takes no first prompt, so your files stay here for the next agent.`}</p>
      )}
      {fields}
      <footer>
        <ErrorNote error={start.error} />
        {repo && !folder && (
          <Link className="link" to="/repos/$repoId/conversations" params={{ repoId: repo.id }} onClick={onClose}>
            Pick up a conversation
          </Link>
        )}
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" look="primary" disabled={!ready} data-autofocus={ready ? '' : undefined}>
          {start.isPending ? (isUploading ? 'Sending files…' : 'Starting…') : `Start ${engine?.label ?? 'session'}`}
        </Button>
      </footer>
    </form>
  );
}

function NewSessionDialog(props: Props): ReactNode {
  const repos = useRepos();
  const runners = useRunners();
  const usable = useDrivableRepos();
  const none = usable?.length === 0;
  const mayAdd = useOwnMachines().length > 0;
  const [repoId, setRepoId] = useState(props.repoId);
  const [adding, setAdding] = useState<{ runnerId?: string }>();
  function startIn(id: string): void {
    setRepoId(id);
    setAdding(undefined);
  }
  function addRepo(shown?: Repo): void {
    setRepoId(shown?.id);
    setAdding({ runnerId: shown?.runnerId });
  }
  if (adding || (none && mayAdd))
    return <AddRepoDialog {...adding} onAdded={startIn} onClose={none ? props.onClose : () => setAdding(undefined)} />;
  const description = none
    ? 'There is no repo to start in yet. Run these on the machine that has your code.'
    : 'It runs on your machine, and keeps running when you close this page.';
  return (
    <Modal
      title={props.folder ? 'New session in this folder' : 'New session'}
      description={description}
      onClose={props.onClose}
    >
      {none && <PairingSteps />}
      {!none && usable && runners.data && (
        <StartForm
          {...props}
          repoId={repoId}
          onAddRepo={mayAdd ? addRepo : undefined}
          repos={usable}
          runners={runners.data}
        />
      )}
      {!(repos.data && runners.data) && <Pending error={repos.error ?? runners.error} />}
    </Modal>
  );
}

export function StartDialog({
  handsOver,
  addsRepoOn,
  ...props
}: Props & { handsOver?: string; addsRepoOn?: string }): ReactNode {
  if (addsRepoOn) return <AddRepoDialog runnerId={addsRepoOn} onAdded={props.onClose} onClose={props.onClose} />;
  return handsOver ? <HandOverDialog id={handsOver} onClose={props.onClose} /> : <NewSessionDialog {...props} />;
}
