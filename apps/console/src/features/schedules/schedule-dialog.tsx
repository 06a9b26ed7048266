import '../../shared/sessions/start-form.css';
import type { Repo, Runner, Schedule } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { client } from '../../api/client.ts';
import { useRepos, useRunners } from '../../api/queries.ts';
import { queryClient } from '../../api/query-client.ts';
import { useStore } from '../../lib/store.ts';
import { useRequestIds } from '../../lib/use-request-ids.ts';
import { PairingSteps } from '../../shared/machines/pairing-steps.tsx';
import { RepoSelect } from '../../shared/machines/repo-select.tsx';
import { useDrivableRepos } from '../../shared/people/access.ts';
import { modeWords } from '../../shared/sessions/mode-words.ts';
import { Button } from '../../ui/button.tsx';
import { ErrorNote } from '../../ui/callout.tsx';
import { Pending } from '../../ui/empty.tsx';
import { PlainForm, Select } from '../../ui/form.tsx';
import { Modal } from '../../ui/modal.tsx';
import { useAction } from '../../ui/use-action.ts';
import { draftOf, type Fields, fieldsOf, toChange } from './draft.ts';
import { toCron } from './when.ts';
import { WhenFields } from './when-fields.tsx';

type Props = { schedule?: Schedule; onClose(): void };

function ScheduleForm({ schedule, repos, runners, onClose }: Props & { repos: Repo[]; runners: Runner[] }): ReactNode {
  const store = draftOf(schedule);
  const draft = useStore(store);
  const fields = { ...fieldsOf(schedule), ...draft };
  const { objective, when, timeZone, worktree, model, mode } = fields;
  const repo = repos.find(({ id }) => id === (fields.repoId ?? repos[0]?.id));
  const runner = runners.find(({ id }) => id === repo?.runnerId);
  const agents = runner?.engines.filter(({ installed, agent }) => installed && agent) ?? [];
  const engine = fields.engine ?? (agents.find(({ name }) => name === repo?.engine) ?? agents[0])?.name;
  const { models = [], modes = [] } = repo?.choices[engine ?? ''] ?? {};

  const idFor = useRequestIds();
  const save = useAction({
    async mutationFn() {
      if (schedule) await client.call('PATCH /v1/schedules/{id}', { id: schedule.id, body: toChange(draft) });
      else if (repo) {
        const body = { repoId: repo.id, objective, cron: toCron(when), timeZone, engine, worktree, model, mode };
        await client.call('POST /v1/schedules', { body: { ...body, id: idFor(body) } });
      }
      await queryClient.invalidateQueries({ queryKey: ['schedules'] });
    },
    onSuccess: discard,
  });

  function discard(): void {
    store.clear();
    onClose();
  }

  function change(changed: Partial<Fields>): void {
    // The repo that was on show stays, even if the list of repos changes.
    store.set({ repoId: repo?.id ?? null, ...store.get(), ...changed });
    if (save.isError) save.reset();
  }

  return (
    <PlainForm className="start-form" onSend={() => save.mutate()}>
      {!schedule && (
        <>
          <label className="field" htmlFor="schedule-repo">
            Repo
            <RepoSelect
              id="schedule-repo"
              required
              value={repo?.id ?? null}
              onChange={(repoId) => change({ repoId, engine: null, model: null, mode: null })}
            />
          </label>
          {repo && <p className="field-note clip">{`${repo.path} on ${runner?.name}`}</p>}
        </>
      )}
      <label className="field">
        Objective
        <textarea
          rows={3}
          required
          data-autofocus
          placeholder="Update the dependencies, and open a pull request if the check passes"
          value={objective}
          onChange={({ target }) => change({ objective: target.value })}
        />
      </label>
      <WhenFields when={when} timeZone={timeZone} onChange={change} />
      {engine ? (
        <div className="when-fields">
          <Select
            label="Engine"
            options={Object.fromEntries(agents.map(({ name, label }) => [name, label]))}
            value={engine}
            onChange={({ target }) => change({ engine: target.value, model: null, mode: null })}
          />
          <Select
            label="Model"
            options={{ '': 'Default', ...Object.fromEntries(models.map((each) => [each, each])) }}
            value={model ?? ''}
            onChange={({ target }) => change({ model: target.value || null })}
          />
          <Select
            label="Permissions"
            options={{
              ...(modes.length === 0 && { '': 'Default' }),
              ...Object.fromEntries(modes.map((each) => [each, modeWords(each)])),
            }}
            value={mode ?? modes[0] ?? ''}
            onChange={({ target }) => change({ mode: target.value || null })}
          />
        </div>
      ) : (
        runner && (
          <p className="hint">{`A schedule needs an agent. Install one, such as Claude Code, on ${runner.name}.`}</p>
        )
      )}
      <label className="start-worktree">
        <input type="checkbox" checked={worktree} onChange={({ target }) => change({ worktree: target.checked })} />
        <span>
          Fresh worktree for each run
          <small>
            {worktree ? 'One that ends with no changes is removed.' : 'Without it, runs change the repo’s own folder.'}
          </small>
        </span>
      </label>
      <footer>
        <ErrorNote error={save.error} />
        <Button onClick={discard}>Cancel</Button>
        <Button type="submit" look="primary" disabled={save.isPending}>
          {schedule ? 'Save' : 'Create schedule'}
        </Button>
      </footer>
    </PlainForm>
  );
}

/** Makes a schedule, or edits the given one. */
export function ScheduleDialog({ schedule, onClose }: Props): ReactNode {
  const repos = useRepos();
  const runners = useRunners();
  const usable = useDrivableRepos();
  if (!schedule && usable?.length === 0) {
    const why = 'There is no repo to run in yet. Run these on the machine that has your code.';
    return (
      <Modal title="New schedule" description={why} onClose={onClose}>
        <PairingSteps />
      </Modal>
    );
  }
  const description = schedule
    ? `In ${schedule.repoName} on ${schedule.runnerName}. A run that is under way is not changed.`
    : 'At each time, an agent works on the objective until the repo’s check passes.';
  return (
    <Modal title={schedule ? 'Edit schedule' : 'New schedule'} description={description} onClose={onClose}>
      {usable && runners.data ? (
        <ScheduleForm schedule={schedule} repos={usable} runners={runners.data} onClose={onClose} />
      ) : (
        <Pending error={repos.error ?? runners.error} />
      )}
    </Modal>
  );
}
