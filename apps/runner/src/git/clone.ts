import { explainRefusal, type Git, GitRefusal } from './git.ts';

const LIMIT_MS = 60 * 60 * 1000;

/** Git is ended when the script's input closes, which the daemon's death also does. Only a whole clone is left. */
const SCRIPT = `
exec 3<&0
{ read -r _ <&3; kill -s TERM 0; } >/dev/null 2>&1 &
watcher=$!
trap : TERM
git clone --quiet --no-recurse-submodules -- "$1" "$2" </dev/null 3<&-
code=$?
[ $code = 0 ] || rm -rf -- "$2"
kill $watcher 2>/dev/null
exit $code`;

/** Whatever the URL is rewritten or redirected to, it is never a folder here or a helper program. */
const REMOTE_ONLY = { GIT_ALLOW_PROTOCOL: 'https:http:ssh', LC_ALL: 'C' };
const NEEDS_LOGIN = /prompts disabled|Authentication failed|Permission denied \(|Host key verification failed/;

/** Clones into `folder`, which must be a new one that only the caller knows. */
export async function cloneInto(git: Git, url: string, folder: string, stop: AbortSignal): Promise<void> {
  await git.script(SCRIPT, [url, folder], { env: REMOTE_ONLY, limitMs: LIMIT_MS, closeInput: stop }).catch((error) => {
    const needsLogin = error instanceof GitRefusal && NEEDS_LOGIN.test(error.message);
    const advice = ' Check the URL, and that `git clone` works on that machine without asking anything.';
    explainRefusal(`Nothing was cloned.${needsLogin ? advice : ''}`)(error);
  });
}
