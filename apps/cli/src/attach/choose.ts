import { Failure, isOneOfNames, shortId } from '@farhand/protocol';
import { enclosingRepo, LocalSession, listRepos, runnerStatus, SESSION_VARIABLE } from '@farhand/runner';

/** A running session of this machine: by id or repo, else the only one in this repo, else the only one. */
export async function chooseSession(home: string, target: string | undefined): Promise<LocalSession> {
  const wanted = target?.trim().replace(/\/+$/, '').toLowerCase();
  const { sessions } = await runnerStatus(home);
  const repo = wanted
    ? listRepos(home).find(({ name }) => isOneOfNames(wanted, [name]))
    : enclosingRepo(home, process.cwd());
  const inRepo = sessions.filter(({ cwd }) => repo && enclosingRepo(home, cwd)?.path === repo.path);
  const [match, ...others] =
    inRepo.length || (wanted && repo) ? inRepo : sessions.filter(({ id }) => id.startsWith(wanted ?? ''));
  if (match && others.length) {
    const choices = [match, ...others].map(({ id, engine, cwd }) => `${shortId(id)} (${engine} in ${cwd})`);
    throw new Failure('ambiguous', `Several sessions are running. Name one of them: ${choices.join(', ')}.`);
  }
  const session = match && LocalSession.find(home, ({ id }) => id === match.id);
  if (!session) {
    const cause = `No session ${wanted ? `called ${target} ` : ''}is running on this machine.`;
    throw new Failure('not_found', `${cause} Start one with \`farhand run\`; another machine's are in the console.`);
  }
  if (match.id === process.env[SESSION_VARIABLE]) {
    throw new Failure('conflict', 'This terminal is already inside that session. Attach from another one.');
  }
  return session;
}
